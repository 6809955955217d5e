package passes

import (
	"strings"
	"testing"
)

var spellings = map[string]string{
	"":                  "",
	"canonicalize, cse": "canonicalize,cse",
	"builtin.module(func.func(cse, canonicalize{top-down=false}), symbol-dce)": "func.func(cse)," +
		"func.func(canonicalize{top-down=false}),symbol-dce",
	`--canonicalize="top-down=false max-iterations=2" -cse`: "canonicalize{top-down=false " +
		"max-iterations=2},cse",
	`--pass-pipeline 'builtin.module(any(cse))'`: "any(cse)",
	"affine-loop-invariant-code-motion":          "func.func(affine-loop-invariant-code-motion)",
}

func TestPipelineSpellings(t *testing.T) {
	for text, want := range spellings {
		if got, err := Registry().Parse(text); err != nil || got.String() != "builtin.module("+want+")" {
			t.Errorf("%s: got %v, %v; want %s", text, got, err, want)
		}
	}
}

func TestPipelineErrors(t *testing.T) {
	for text, want := range map[string]string{
		"cse,canonicalise": "1:5: error: no pass 'canonicalise' is built in; did " +
			"you mean 'canonicalize'?",
		"func.func(cse":                                      "1:10: error: this ( has no partner",
		"func.fun(cse)":                                      "did you mean 'func.func'?",
		"scf.for(cse)":                                       "not isolated from above",
		"canonicalize{max-iterations=many}":                  "takes a whole number",
		"canonicalize{region-simplify=aggressiv}":            "did you mean 'aggressive'?",
		strings.Repeat("any(", 99) + strings.Repeat(")", 99): "limit of 64",
	} {
		if _, err := Registry().Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

// FuzzPipeline requires that a pipeline is refused, or else is spelled in a way that reads the same again.
func FuzzPipeline(f *testing.F) {
	for text := range spellings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		pipeline, err := Registry().Parse(text)
		if err != nil {
			return
		}
		if again, err := Registry().Parse(pipeline.String()); err != nil || again.String() != pipeline.String() {
			t.Fatalf("%s reads as %v, %v", pipeline, again, err)
		}
	})
}
