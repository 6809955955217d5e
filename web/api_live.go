package web

import (
	"context"
	"io"
	"math"
	"net/http"
	"reflect"
	"slices"

	"github.com/irexplorer/irexplorer/snapshots/session"
)

const stepsPerMessage = 500

func apiSessionSocket(c *call) (any, error) {
	c.session, c.trace = nil, nil // A socket lasts, and must not keep a session in memory.
	sent := c.number("from", 0, 0, math.MaxInt32)
	if c.query.Get("steps") == "false" {
		sent = math.MaxInt
	}
	stream := func(ctx context.Context, to socket) error { return c.streamSession(ctx, to, sent) }
	return conversation{c.Server, c.largeBody(), stream, c.obeySession}, nil
}

// streamSession reads steps from the trace at the client's own pace, so nothing piles up for a slow one.
func (c *call) streamSession(ctx context.Context, to socket, sent int) error {
	var told sessionJSON
	for found, err := range c.sessions.Watch(ctx, c.param("id")) {
		if err != nil {
			return err
		}
		status, trace := c.sessionJSON(found), found.Trace()
		for sent < status.Steps && ctx.Err() == nil {
			last := min(sent+stepsPerMessage, status.Steps)
			to.send(ctx, object{"type": "steps", "steps": slices.Collect(trace.Steps(sent+1, last))})
			sent = last
		}
		if !reflect.DeepEqual(status, told) {
			to.send(ctx, object{"type": "status", "session": status})
			told = status
		}
	}
	return nil
}

func (c *call) obeySession(ctx context.Context, to socket, message io.Reader) error {
	if c.overLimit(c.response, c.request) {
		return c.rateLimitProblem()
	}
	command, err := decodeJSON[struct {
		Type string `json:"type"`
		session.Change
	}](message)
	if err != nil {
		return err
	}
	switch id := c.param("id"); command.Type {
	case "cancel":
		return c.sessions.Cancel(ctx, c.owner, id)
	case "continue":
		next, err := c.sessions.Continue(ctx, c.owner, id, command.Change)
		if err == nil && next.Info().ID != id {
			to.send(ctx, object{"type": "forked", "session": c.sessionJSON(next)})
		}
		return err
	}
	return newProblem(http.StatusBadRequest, "a message's type must be continue or cancel")
}

func apiNewPresentation(c *call) (any, error) {
	id, secret, err := c.sessions.Presentations().New(c.ctx)
	c.status = http.StatusCreated
	return object{"id": id, "secret": secret, "url": c.absoluteURL("/follow/" + id)}, err
}

type viewMessage struct {
	Type   string `json:"type"`
	View   string `json:"view"`
	Secret string `json:"secret,omitempty"`
}

func apiPresentationSocket(c *call) (any, error) {
	return conversation{c.Server, smallBody, c.streamViews, c.obeyPresenter}, nil
}

func (c *call) streamViews(ctx context.Context, to socket) error {
	for view, err := range c.sessions.Presentations().Follow(ctx, c.param("id")) {
		if err != nil {
			return err
		}
		if view != "" {
			to.send(ctx, viewMessage{Type: "view", View: view})
		}
	}
	return nil
}

func (c *call) obeyPresenter(ctx context.Context, _ socket, message io.Reader) error {
	command, err := decodeJSON[viewMessage](message)
	if err != nil {
		return err
	}
	if command.Type != "present" {
		return newProblem(http.StatusBadRequest, "a message's type must be present")
	}
	return c.sessions.Presentations().Present(ctx, c.param("id"), command.Secret, command.View)
}
