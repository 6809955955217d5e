package web

import (
	"net/http"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/session"
)

type sessionJSON struct {
	session.Info
	URL  string `json:"url"`
	Mine bool   `json:"mine"`
}

func (c *call) infoJSON(info session.Info, mine bool) sessionJSON {
	return sessionJSON{Info: info, URL: c.origin() + c.site().SessionPath(sessionModel(info)), Mine: mine}
}

func (c *call) sessionJSON(found *session.Session) sessionJSON {
	return c.infoJSON(found.Info(), found.OwnedBy(c.owner))
}

// created answers with a session that has just been made.
func (c *call) created(made *session.Session, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	c.status = http.StatusCreated
	c.response.Header().Set("Location", c.path("/api/v1/sessions/"+made.Info().ID))
	return c.sessionJSON(made), nil
}

func (c *call) sessionList(infos []session.Info, mine bool) object {
	return object{"sessions": lists.Map(infos, func(info session.Info) sessionJSON { return c.infoJSON(info, mine) })}
}

func apiParse(c *call) (any, error) {
	in, err := readJSON[engine.Input](c, c.largeBody())
	if err != nil {
		return nil, err
	}
	return nil, c.sessions.Validate(c.ctx, in)
}

func apiCreate(c *call) (any, error) {
	in, err := readJSON[engine.Input](c, c.largeBody())
	if err != nil {
		return nil, err
	}
	return c.created(c.sessions.Create(c.ctx, c.owner, in))
}

func apiUploadTrace(c *call) (any, error) {
	trace, err := c.readTrace()
	if err != nil {
		return nil, err
	}
	return c.created(c.sessions.Adopt(c.ctx, c.owner, c.query.Get("name"), trace))
}

func apiRecent(c *call) (any, error) {
	infos, err := c.sessions.Recent(c.ctx, c.owner)
	return c.sessionList(infos, true), err
}

func apiForks(c *call) (any, error) {
	infos, err := c.sessions.Family(c.ctx, c.owner, c.param("id"))
	return c.sessionList(infos, c.session.OwnedBy(c.owner)), err
}

func apiSession(c *call) (any, error) { return c.sessionJSON(c.session), nil }

func apiLabel(c *call) (any, error) {
	change, err := readJSON[struct {
		Label string `json:"label"`
	}](c, smallBody)
	if err != nil {
		return nil, err
	}
	return nil, c.sessions.SetLabel(c.ctx, c.owner, c.param("id"), change.Label)
}

func apiDelete(c *call) (any, error) { return nil, c.sessions.Delete(c.ctx, c.owner, c.param("id")) }

func apiCancel(c *call) (any, error) { return nil, c.sessions.Cancel(c.ctx, c.owner, c.param("id")) }

func apiSource(c *call) (any, error) { return c.session.Run().Source, nil }

func apiTraceFile(c *call) (any, error) {
	c.saveAs(".trace")
	return stream{"application/octet-stream", c.trace.Write}, nil
}

func apiContinue(c *call) (any, error) {
	change, err := readJSON[session.Change](c, c.largeBody())
	if err != nil {
		return nil, err
	}
	next, err := c.sessions.Continue(c.ctx, c.owner, c.param("id"), change)
	if err == nil && next.Info().ID == c.param("id") {
		return c.sessionJSON(next), nil
	}
	return c.created(next, err)
}

// apiCopy gives the caller a session of their own with the very same steps.
func apiCopy(c *call) (any, error) { return c.created(c.sessions.Copy(c.ctx, c.owner, c.session)) }
