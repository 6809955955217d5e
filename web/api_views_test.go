package web

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/irexplorer/irexplorer/web/internal/examples"
)

// example runs one of the gallery's, and returns its path in the API.
func (c apiClient) example(name string) string {
	found, _ := examples.Find(name)
	return c.created("POST /api/v1/sessions",
		jsonObject{"name": name + ".mlir", "source": found.Source(), "pipeline": found.Pipeline})
}

// The pass of this log halves by a shift, which rounds negative numbers the other way.
const halvingLog = `// -----// IR Dump Before Strengthen (strengthen) //----- //
func.func @half(%arg0: i8) -> i8 {
  %c2 = arith.constant 2 : i8
  %0 = arith.divsi %arg0, %c2 : i8
  return %0 : i8
}

// -----// IR Dump After Strengthen (strengthen) //----- //
func.func @half(%arg0: i8) -> i8 {
  %c1 = arith.constant 1 : i8
  %0 = arith.shrsi %arg0, %c1 : i8
  return %0 : i8
}
`

func TestAPIChecksStepsAndRunsTheWitness(t *testing.T) {
	c, _ := startAPI(t, apiSetup{})
	path := c.created("POST /api/v1/sessions", jsonObject{"source": halvingLog})
	c.expect("GET "+path+"/check", nil, http.StatusOK,
		`{"same":0,"differ":1,"notChecked":0,"firstDiffering":1,"done":true}`)
	c.expect("GET "+path+"/steps/1/check", nil, http.StatusOK, `"verdict":"differs"`, `"function":"@half"`,
		`"args":["-`)
	c.expect("GET "+path+"/steps/0/check", nil, http.StatusNotFound)
	c.expect("GET "+path+"/steps/0/run?function=@half&arg=-1", nil, http.StatusOK, `"results":["0 : i8"]`)
	c.expect("GET "+path+"/steps/1/run?arg=-1", nil, http.StatusOK, `"results":["-1 : i8"]`,
		`{"name":"%0","line":3,"lanes":["-1"],"count":1}`)

	c.expect("GET "+path+"/steps/1/run?function=double", nil, http.StatusUnprocessableEntity, "no function @double")
	c.expect("GET "+path+"/steps/1/run?arg=1&arg=2", nil, http.StatusUnprocessableEntity, `"field":"args"`)
	c.expect("GET "+path+"/steps/1/run?arg=one", nil, http.StatusUnprocessableEntity, `"field":"args"`)
}

func TestAPITellsWhereARunStops(t *testing.T) {
	c, _ := startAPI(t, apiSetup{})
	path := c.created("POST /api/v1/sessions",
		jsonObject{"source": "func.func @f(%a: i8) -> i8 {\n  %q = arith.divui %a, %a : i8\n  return %q : i8\n}"})
	c.expect("GET "+path+"/steps/0/run?arg=0", nil, http.StatusOK, `"failure":{"line":3,`)
}

func TestAPIFindsThePassThatIntroducedAnOp(t *testing.T) {
	c, _ := startAPI(t, apiSetup{})
	path := c.created("POST /api/v1/sessions", jsonObject{"source": halvingLog})
	c.expect("GET "+path+"/ops", nil, http.StatusOK,
		`{"name":"arith.divsi","before":1,"after":0},{"name":"arith.shrsi","before":0,"after":1,"introduced":1}`)
	c.expect("GET "+path+"/next?op=arith.shrsi", nil, http.StatusOK, `{"step":1}`)
	c.expect("GET "+path+"/next?op=arith.shr", nil, http.StatusOK, `{"step":null}`)
	c.expect("GET "+path+"/steps/1/lines?q=arith.&offset=1", nil, http.StatusOK,
		`{"lines":[{"line":3,"depth":1,"text":"%0 = arith.shrsi`, `"step":1}],"total":2}`)
	c.expect("GET "+path+"/steps/1/lines?offset=99", nil, http.StatusOK, `{"lines":[],"total":5}`)
}

func TestAPIShowsLanesAndGraphs(t *testing.T) {
	c, _ := startAPI(t, apiSetup{})
	softmax := c.example("softmax")
	reduction := replyAs[struct{ Step json.Number }](t,
		c.expect("GET "+softmax+"/next?name=WarpOpReduction", nil, http.StatusOK)).Step.String()
	c.expect("GET "+softmax+"/steps/"+reduction+"/lanes", nil, http.StatusOK, `"size":32`, `"spread":"lane 0 only"`,
		`"shuffles":[1,2,4,8,16]`)

	c.expect("GET "+c.example("gcd")+"/steps/0/graph", nil, http.StatusOK, `"function":"@gcd"`,
		`"changed":false,"successors":[1],"dominator":-1}`)
}

func TestAPIExportsAndCopies(t *testing.T) {
	c, _ := startAPI(t, apiSetup{})
	path := c.example("constants")
	test := c.expect("GET "+path+"/steps/1/test", nil, http.StatusOK, "// RUN: mlir-opt")
	if got, want := test.header.Get("Content-Disposition"),
		"attachment; filename=constants-step-1-test.mlir"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	c.expect("GET "+path+"/steps/0/test", nil, http.StatusUnprocessableEntity)
	c.expect("GET "+path+"/steps/last/html", nil, http.StatusOK, "<!doctype html>", "FoldConstants")

	last := c.expect("GET "+path+"/steps/last/ir", nil, http.StatusOK).body
	c.expect("GET "+c.created("POST "+path+"/copy", nil)+"/steps/last/ir", nil, http.StatusOK, last)
}
