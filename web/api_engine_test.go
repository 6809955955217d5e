package web

import (
	"net/http"
	"path"
	"testing"

	"github.com/irexplorer/irexplorer/internal/testenv"
	"github.com/irexplorer/irexplorer/snapshots/session"
)

func TestAPILocatesFaults(t *testing.T) {
	c, _ := startAPI(t, apiSetup{})
	for _, route := range []string{"POST /api/v1/sessions", "POST /api/v1/parse"} {
		c.expect(route, jsonObject{"source": "func.func @f() {\n  return %x : i32\n}"}, http.StatusUnprocessableEntity,
			`"field":"source","line":2`)
		c.expect(route, jsonObject{"source": testenv.AdditionChain(1), "pipeline": "cse,csf"},
			http.StatusUnprocessableEntity, `"field":"pipeline"`, "csf")
	}
	c.expect("GET /api/v1/passes", nil, http.StatusOK, `"name":"canonicalize"`, `"name":"top-down"`)
}

func TestAPIGoesOnInEveryWay(t *testing.T) {
	c, _ := startAPI(t, apiSetup{})
	root := c.created("POST /api/v1/sessions", jsonObject{"source": testenv.AdditionChain(2), "pipeline": "--cse"})
	goOn, folded := "POST "+root+"/continue", "arith.constant 2 : i32"
	c.expect(goOn, jsonObject{"pipeline": "builtin.module(func.func(canonicalize))"}, http.StatusOK,
		`"pipeline":"cse,func.func(canonicalize)"`)
	c.awaitEnd(root)
	c.expect("GET "+root+"/steps/last/ir", nil, http.StatusOK, folded)

	without := c.created(goOn, jsonObject{"disabled": []string{"AddIAddConstant"}})
	c.expect("GET "+without+"/steps?name=AddIAddConstant", nil, http.StatusOK, `"total":0`)
	c.expect("GET "+root+"/compare/"+path.Base(without), nil, http.StatusOK, `"diverged":true,"step":1`)

	again := c.created(goOn, jsonObject{"step": 0, "pipeline": "canonicalize"})
	c.expect("GET "+again+"/steps/last/ir", nil, http.StatusOK, folded)

	byHand := c.created(goOn, jsonObject{"step": 0, "apply": jsonObject{"line": 5, "pattern": "AddIAddConstant"}})
	c.expect("GET "+byHand+"/steps/1/ir", nil, http.StatusOK, folded)
	c.expect(goOn, jsonObject{"step": 0, "apply": jsonObject{"line": 4, "pattern": "AddIAddConstant"}},
		http.StatusUnprocessableEntity, `"field":"apply"`)

	edited := c.created(goOn, jsonObject{"step": 0, "source": testenv.AdditionChain(3), "pipeline": "canonicalize"})
	c.expect("GET "+edited+"/steps/last/ir", nil, http.StatusOK, "arith.constant 3 : i32")
	c.expect("GET "+edited+"/forks", nil, http.StatusOK, path.Base(root), path.Base(without), path.Base(byHand))
}

func TestSocketStreamsAnAddedPass(t *testing.T) {
	c, _ := startAPI(t, apiSetup{})
	socket := c.dial(c.created("POST /api/v1/sessions", jsonObject{"source": testenv.AdditionChain(300)}) + "/socket")
	socket.next()
	socket.say(jsonObject{"type": "continue", "pipeline": "canonicalize"})
	steps, message := 0, socket.next()
	for ; message.Type == "steps" || message.Session.State == session.Running; message = socket.next() {
		steps += len(message.Steps)
	}
	if message.Session.State != session.Done || steps < 299 || steps != message.Session.Steps {
		t.Errorf("after %d steps came %+v", steps, message)
	}
}

func TestSessionContinuesAfterItsReplicaIsKilled(t *testing.T) {
	serveIfChild(t)
	setup := apiSetup{database: testenv.Postgres(t)}
	first, kill := startChild(t, setup.database)
	second, _ := startAPI(t, setup)
	made := first.created("POST /api/v1/sessions", jsonObject{"source": testenv.AdditionChain(2), "pipeline": "cse"})
	kill()
	second.expect("POST "+made+"/continue", jsonObject{"pipeline": "canonicalize"}, http.StatusOK)
	second.awaitEnd(made)
	second.expect("GET "+made+"/steps/last/ir", nil, http.StatusOK, "arith.constant 2 : i32")
}
