package web

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/internal/testenv"
)

// sharedDebugInfo is a module whose types, like those of C++, would fill any memory if each use were spelt out.
func sharedDebugInfo() string {
	const depth = 60
	var text strings.Builder
	text.WriteString(`#t0 = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int">` + "\n")
	for i := range depth {
		fmt.Fprintf(&text, "#t%d = #llvm.di_subroutine_type<types = #t%d, #t%[2]d>\n", i+1, i)
	}
	described := fmt.Sprintf("-> i32 attributes {test.type = #t%d} {", depth)
	return text.String() + strings.Replace(testenv.AdditionChain(30), "-> i32 {", described, 1)
}

func TestEveryAnswerComesOnAModuleWithSharedDebugInfo(t *testing.T) {
	c, _ := startAPI(t, apiSetup{})
	api := c.created("POST /api/v1/sessions", jsonObject{"source": sharedDebugInfo(), "pipeline": "canonicalize"})
	page := strings.TrimPrefix(api, "/api/v1")
	for _, view := range []string{"", "module", "input", "graph", "events", "patterns", "run", "lanes", "script"} {
		c.expect("GET "+page+"?step=2&op=3&view="+view, nil, http.StatusOK)
	}
	c.expect("GET "+api+"/steps/2/test", nil, http.StatusOK, "// RUN:")
	c.expect("GET "+api+"/steps/2/report", nil, http.StatusOK, "reduced from")
	c.expect("GET "+api+"/steps/2/check", nil, http.StatusOK, `"same"`)
}
