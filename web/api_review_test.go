package web

import (
	"net/http"
	"path"
	"testing"

	"github.com/irexplorer/irexplorer/internal/testenv"
)

func TestAPIReducesReportsAndCompares(t *testing.T) {
	c, _ := startAPI(t, apiSetup{})
	whole := c.created("POST /api/v1/sessions",
		jsonObject{"source": testenv.AdditionChain(50), "pipeline": "cse,canonicalize"})
	c.expect("POST "+whole+"/reduce", jsonObject{}, http.StatusUnprocessableEntity, "nothing to keep")
	small := c.created("POST "+whole+"/reduce", jsonObject{"fires": "AddIAddConstant"})
	c.expect("GET "+small, nil, http.StatusOK, "Reduced to 5 ops", `"pipeline":"canonicalize"`, path.Base(whole))
	c.expect("GET "+whole+"/steps/3/report", nil, http.StatusOK, "reduced from 53 ops", "```diff")
	c.expect("GET "+whole+"/compare/"+path.Base(small), nil, http.StatusOK,
		`"inputsDiffer":true`, `{"name":"AddIAddConstant","old":49,"new":1}`, "| Applied |")
	c.expect("GET /api/v1/watch", nil, http.StatusNotFound, "watches no file")
}
