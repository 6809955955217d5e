package web

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"runtime"
	"strings"
	"testing"
	"time"
	"weak"

	"nhooyr.io/websocket"
	"nhooyr.io/websocket/wsjson"

	"github.com/irexplorer/irexplorer/internal/testenv"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/session"
)

type socketClient struct {
	tb   testing.TB
	conn *websocket.Conn
}

type anyMessage struct {
	Type, View string
	Steps      []snapshots.Step
	Session    sessionJSON
	Problem    problem
}

func (c apiClient) dial(path string) socketClient {
	c.tb.Helper()
	//nolint:bodyclose // The connection owns it.
	conn, _, err := websocket.Dial(c.tb.Context(), c.url+path, &websocket.DialOptions{HTTPHeader: c.header})
	noError(c.tb, err)
	conn.SetReadLimit(-1)
	c.tb.Cleanup(func() { _ = conn.CloseNow() })
	return socketClient{c.tb, conn}
}

func (c socketClient) say(message jsonObject) {
	c.tb.Helper()
	noError(c.tb, wsjson.Write(c.tb.Context(), c.conn, message))
}

func (c socketClient) next() (message anyMessage) {
	c.tb.Helper()
	ctx, cancel := context.WithTimeout(c.tb.Context(), time.Minute)
	defer cancel()
	noError(c.tb, wsjson.Read(ctx, c.conn, &message))
	return message
}

func TestSocketResumesAndReportsDeletion(t *testing.T) {
	c, _ := startAPI(t, apiSetup{})
	path := c.created("POST /api/v1/traces", countdownTrace(t, 1200, "toy.op"))
	socket := c.dial(path + "/socket?from=100")
	have, message := 100, socket.next()
	for ; message.Type == "steps"; message = socket.next() {
		for _, step := range message.Steps {
			if have++; step.Index != have {
				t.Fatalf("got step %d, want %d", step.Index, have)
			}
		}
	}
	if have != 1200 || message.Session.Steps != 1200 {
		t.Fatalf("after %d steps came %+v", have, message)
	}
	socket.say(jsonObject{"type": "dance"})
	if got := socket.next(); got.Problem.Status != http.StatusBadRequest {
		t.Errorf("got %+v", got)
	}
	c.expect("DELETE "+path, nil, http.StatusNoContent)
	if got := socket.next(); got.Problem.Status != http.StatusNotFound {
		t.Errorf("got %+v", got)
	}
}

// awaitSockets waits until the server's metrics count so many open WebSockets.
func (c apiClient) awaitSockets(open int) {
	c.tb.Helper()
	want, deadline := fmt.Sprintf("\nexplorer_websockets %d\n", open), time.Now().Add(time.Minute)
	for !strings.Contains(c.expect("GET /metrics", nil, http.StatusOK).body, want) {
		if time.Now().After(deadline) {
			c.tb.Fatalf("there never were %d sockets", open)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func TestASlowClientIsDroppedAndHoldsNobodyUp(t *testing.T) {
	const steps = 100_000 // as messages, several times what the buffers of a connection take
	file := countdownTrace(t, steps, "toy.op")
	stall := func(t *testing.T, patience time.Duration) (c apiClient, path string, stalled socketClient) {
		c, server := startAPI(t, apiSetup{})
		server.socketPatience = patience
		path = c.created("POST /api/v1/traces", file)
		stalled = c.dial(path + "/socket")
		stalled.next() // and then it reads no more
		return c, path, stalled
	}

	t.Run("others go on", func(t *testing.T) {
		c, path, _ := stall(t, time.Hour)
		quick, have := c.dial(path+"/socket"), 0
		for message := quick.next(); message.Type == "steps"; message = quick.next() {
			have += len(message.Steps)
		}
		if have != steps {
			t.Errorf("the other client got %d steps", have)
		}
		c.awaitSockets(2)
		c.expect("DELETE "+path, nil, http.StatusNoContent)
		if got := quick.next(); got.Problem.Status != http.StatusNotFound {
			t.Errorf("got %+v", got)
		}
	})
	t.Run("it is dropped", func(t *testing.T) {
		c, _, stalled := stall(t, time.Second)
		c.awaitSockets(0)
		for message := (anyMessage{}); wsjson.Read(t.Context(), stalled.conn, &message) == nil; {
			if message.Type == "status" {
				t.Fatal("all the steps were sent")
			}
		}
	})
}

// newTalk returns the path of a new presentation's socket, and its secret.
func (c apiClient) newTalk() (path, secret string) {
	talk := replyAs[map[string]string](c.tb, c.expect("POST /api/v1/presentations", nil, http.StatusCreated))
	return "/api/v1/presentations/" + talk["id"] + "/socket", talk["secret"]
}

func TestFollowersFollowAndCannotSteer(t *testing.T) {
	check := func(t *testing.T, stage, hall apiClient) {
		path, secret := stage.newTalk()
		presenter, follower := stage.dial(path), hall.dial(path)
		presenter.say(jsonObject{"type": "present", "secret": secret, "view": "step=3"})
		if got := follower.next(); got.View != "step=3" {
			t.Errorf("got %+v", got)
		}
		follower.say(jsonObject{"type": "present", "secret": "guess", "view": "step=9"})
		if got := follower.next(); got.Problem.Status != http.StatusForbidden {
			t.Errorf("got %+v", got)
		}
		if got := hall.dial(path).next(); got.View != "step=3" {
			t.Errorf("a latecomer got %+v", got)
		}
	}
	t.Run("one server", func(t *testing.T) {
		c, _ := startAPI(t, apiSetup{})
		check(t, c, c)
	})
	t.Run("two replicas", func(t *testing.T) {
		setup := apiSetup{database: testenv.Postgres(t)}
		stage, _ := startAPI(t, setup)
		hall, _ := startAPI(t, setup)
		check(t, stage, hall)
	})
}

// BenchmarkFollowers times one move of a presenter, until the last of 200 followers has it.
func BenchmarkFollowers(b *testing.B) {
	c, _ := startAPI(b, apiSetup{})
	path, secret := c.newTalk()
	sockets := make([]socketClient, 201)
	for i := range sockets {
		sockets[i] = c.dial(path)
	}
	for step := 0; b.Loop(); step++ {
		view := fmt.Sprint("step=", step)
		sockets[0].say(jsonObject{"type": "present", "secret": secret, "view": view})
		for _, socket := range sockets {
			if got := socket.next(); got.View != view {
				b.Fatalf("got %+v, want %s", got, view)
			}
		}
	}
}

func TestAMessageOnItsWayTakesRoomUntilItStalls(t *testing.T) {
	const room = 4 << 20
	c, server := startAPI(t, apiSetup{limits: session.Config{Memory: 8 * room}})
	server.uploadPatience = 2 * time.Second
	socket := c.dial(c.created("POST /api/v1/sessions", jsonObject{"source": "module {}"}) + "/socket")
	socket.next()
	unfinished, err := socket.conn.Writer(t.Context(), websocket.MessageText)
	noError(t, err)
	_, err = unfinished.Write(make([]byte, room))
	noError(t, err)
	allIsFree := func(wait time.Duration) bool {
		all := server.sessions.Room()
		defer all.Release()
		return all.Grow(t.Context(), room, wait) == nil
	}
	for end := time.Now().Add(time.Minute); allIsFree(10 * time.Millisecond); time.Sleep(time.Millisecond) {
		if time.Now().After(end) {
			t.Fatal("the message takes no room")
		}
	}
	if !allIsFree(time.Minute) {
		t.Error("the stalled message keeps its room")
	}
}

func TestAnOpenSocketLetsAnIdleSessionLeaveMemory(t *testing.T) {
	c, server := startAPI(t, apiSetup{limits: session.Config{Idle: time.Second}})
	api := c.created("POST /api/v1/sessions", jsonObject{"source": "module {}"})
	c.dial(api + "/socket").next()
	found, err := server.sessions.Get(t.Context(), path.Base(api))
	noError(t, err)
	trace := weak.Make(found.Trace())
	for end := time.Now().Add(30 * time.Second); trace.Value() != nil; time.Sleep(100 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatal("the session's trace is still in memory")
		}
		runtime.GC()
	}
}
