package external

import (
	"os"
	"path/filepath"
	"testing"
)

func TestHeadersAreFoundFromABuildTree(t *testing.T) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	// LLVM is built but not installed, so its headers are in its sources and in its build tree.
	setting := func(name, dirs string) string { return "set(" + name + "_INCLUDE_DIRS \"" + dirs + "\")\n" }
	err = writeFiles(top, map[string]string{
		"src/mlir/include/mlir/IR/Action.h":      "",
		"llvm/include/" + versionHeader:          "",
		"llvm/lib64/cmake/mlir/MLIRConfig.cmake": setting("MLIR", top+"/src/mlir/include;"+top+"/llvm/tools/include"),
		"llvm/lib64/cmake/llvm/LLVMConfig.cmake": setting("LLVM", top+"/src/llvm/include;"+top+"/llvm/include"),
		"mine/" + cmakeCache:                     "MLIR_DIR:UNINITIALIZED=" + top + "/link/\n",
		"mine/tools/deep/my-opt":                 "",
	})
	if err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(top+"/llvm/lib64/cmake/mlir", top+"/link"); err != nil {
		t.Skip(err)
	}
	for _, c := range []struct {
		compiler, tree string
		found          bool
	}{
		{top + "/elsewhere/my-opt", top + "/mine", true},
		{top + "/mine/tools/deep/my-opt", "", true},
		{top + "/elsewhere/my-opt", "", false},
		{top + "/mine/tools/deep/my-opt", top + "/src", false},
	} {
		if dirs := findHeaders(c.compiler, c.tree); (dirs != nil) != c.found {
			t.Errorf("%+v has its headers in %v", c, dirs)
		}
	}
}
