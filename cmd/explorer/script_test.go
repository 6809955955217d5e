package main

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite the expected output in the scripts")

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"explorer": main}) }

// TestScripts runs each folder of testdata/script as a subtest.
func TestScripts(t *testing.T) {
	const root = "testdata/script"
	areas, err := os.ReadDir(root)
	if err != nil {
		t.Fatal(err)
	}
	for _, area := range areas {
		t.Run(area.Name(), func(t *testing.T) {
			testscript.Run(t, testscript.Params{
				Dir: filepath.Join(root, area.Name()), UpdateScripts: *update, RequireExplicitExec: true,
			})
		})
	}
}
