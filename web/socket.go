package web

import (
	"context"
	"io"
	"net/http"
	"sync"
	"time"

	"nhooyr.io/websocket"
	"nhooyr.io/websocket/wsjson"

	"github.com/irexplorer/irexplorer/internal/panics"
)

const (
	// A client that takes no message for this long is dropped. It can reconnect and resume.
	slowClientTimeout = 10 * time.Second
	pingInterval      = 30 * time.Second
)

// A socket is a WebSocket that carries JSON.
type socket struct {
	conn     *websocket.Conn
	patience time.Duration
}

// send closes the socket if it fails, which ends the context of its stream.
func (c socket) send(ctx context.Context, message any) {
	ctx, cancel := context.WithTimeout(ctx, c.patience)
	defer cancel()
	if err := wsjson.Write(ctx, c.conn, message); err != nil {
		_ = c.conn.CloseNow() // It fails only if the socket is closed already.
	}
}

func (c socket) keepAlive(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pingInterval):
		}
		// The answer is read between commands, so it may be late with no fault of the client's.
		// A peer that has gone is found by TCP, and this write keeps proxies from hanging up.
		answer, cancel := context.WithTimeout(ctx, time.Hour)
		_ = c.conn.Ping(answer)
		cancel()
	}
}

// A conversation is the two halves of what a socket does. The error of either is sent to the client;
// that of stream also closes the socket.
type conversation struct {
	*Server
	readLimit int64
	stream    func(context.Context, socket) error
	command   func(context.Context, socket, io.Reader) error
}

// ServeHTTP upgrades a request, and returns when the client, the stream or the server has finished.
func (talk conversation) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// The guard has checked the Origin already, and knows of proxies as this library does not.
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return // Accept has answered.
	}
	talk.metrics.sockets.Inc()
	defer talk.metrics.sockets.Dec()
	conn.SetReadLimit(talk.readLimit)
	c := socket{conn, talk.socketPatience}

	ctx, cancel := context.WithCancel(talk.lifetime)
	tell := func(err error) {
		if err != nil && ctx.Err() == nil {
			c.send(ctx, object{"type": "error", "problem": talk.report(r, err)})
		}
	}
	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer cancel()
	helpers.Go(func() { c.keepAlive(ctx) })
	helpers.Go(func() {
		defer cancel()
		for talk.obeyNext(ctx, c, tell) {
		}
	})
	tell(talk.stream(ctx, c))
	_ = conn.Close(websocket.StatusGoingAway, "") // It fails only if the client has gone first.
}

// obeyNext carries out the client's next message, and reports whether there can be another. A message has the room and
// the time of a request's body.
func (talk conversation) obeyNext(ctx context.Context, c socket, tell func(error)) bool {
	reading, giveUp := context.WithCancel(ctx)
	defer giveUp()
	_, arriving, err := c.conn.Reader(reading)
	if err != nil {
		return false
	}
	room := talk.sessions.Room()
	defer room.Release()
	stalled := time.AfterFunc(talk.uploadPatience, giveUp)
	message, err := talk.receivePieces(ctx, arriving, room, func(wait time.Duration) { stalled.Reset(wait) })
	stalled.Stop()
	if err != nil {
		tell(err)
		return false
	}
	tell(panics.Catch(func() error { return talk.command(ctx, c, message) }))
	return true
}
