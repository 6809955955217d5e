package web

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/irexplorer/irexplorer/internal/testenv"
)

const markingLibrary = `module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.annotate %root "library.ran" : !transform.any_op
    transform.yield
  }
}`

func TestAPITakesLibrariesAsTextAndReadsNoFile(t *testing.T) {
	c, _ := startAPI(t, apiSetup{})
	libraries := []jsonObject{{"name": "marks.mlir", "source": markingLibrary}}
	root := c.created("POST /api/v1/sessions",
		jsonObject{"source": testenv.AdditionChain(1), "pipeline": "transform-interpreter", "libraries": libraries})
	c.expect("GET "+root+"/steps/last/ir", nil, http.StatusOK, "library.ran")
	fork := c.created("POST "+root+"/continue", jsonObject{"step": 0, "pipeline": "cse,transform-interpreter"})
	c.expect("GET "+fork+"/steps/last/ir", nil, http.StatusOK, "library.ran")

	path := filepath.Join(t.TempDir(), "marks.mlir")
	if err := os.WriteFile(path, []byte(markingLibrary), 0o600); err != nil {
		t.Fatal(err)
	}
	pipeline := "transform-preload-library{transform-library-paths=" + path + "},transform-interpreter"
	refused := c.created("POST /api/v1/sessions", jsonObject{"source": testenv.AdditionChain(1), "pipeline": pipeline})
	c.expect("GET "+refused, nil, http.StatusOK, `"state":"failed"`, "cannot read files")
}
