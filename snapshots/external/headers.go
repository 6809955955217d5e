package external

import (
	"debug/elf"
	"os"
	"path/filepath"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lazy"
	"github.com/irexplorer/irexplorer/internal/lists"
)

// versionHeader differs between any two builds of MLIR that a plugin could tell apart.
const versionHeader = "llvm/Config/llvm-config.h"

const cmakeCache = "CMakeCache.txt"

// findHeaders returns the include directories of the MLIR that a compiler was built with, or nil.
func findHeaders(compiler, buildTree string) []string {
	roots := []string{buildTree}
	if buildTree == "" {
		roots = treesAround(compiler)
	}
	for _, root := range roots {
		dirs := includeDirs(root)
		if findIn(dirs, "mlir/IR/Action.h") != "" && findIn(dirs, versionHeader) != "" {
			return dirs
		}
	}
	return nil
}

// treesAround returns the trees of a program's shared libraries, the installation that holds it, and its build tree.
func treesAround(program string) []string {
	if target, err := filepath.EvalSymlinks(program); err == nil {
		program = target
	}
	folder := filepath.Dir(program)
	var roots []string
	if file, err := elf.Open(program); err == nil {
		defer file.Close()
		runPath, _ := file.DynString(elf.DT_RUNPATH)
		oldPath, _ := file.DynString(elf.DT_RPATH)
		for _, dir := range filepath.SplitList(strings.Join(append(runPath, oldPath...), ":")) {
			roots = append(roots, filepath.Join(strings.ReplaceAll(dir, "$ORIGIN", folder), ".."))
		}
	}
	roots = append(lists.Filter(roots, filepath.IsAbs), filepath.Dir(folder), folder)
	// CMake puts a program as deep in its build tree as the sources are.
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if exists(filepath.Join(folder, cmakeCache)) {
			return append(roots, folder)
		}
	}
	return roots
}

var (
	mlirDirSetting = lazy.Regexp(`(?m)^MLIR_DIR:\w+=(.+?)\r?$`)
	includeSetting = lazy.Regexp(`(?m)^set\((?:MLIR|LLVM)_INCLUDE_DIRS "([^"$]+)"\)`)
)

// includeDirs reads where a tree has its headers. An installation has them in one place, LLVM's build tree lists
// its own and those of its sources, and the build tree of another project names the MLIR that it uses.
func includeDirs(root string) []string {
	cache, _ := os.ReadFile(filepath.Join(root, cmakeCache))
	packages := filepath.Join(root, "lib/cmake")
	if m := mlirDirSetting().FindSubmatch(cache); m != nil {
		if mlir, err := filepath.EvalSymlinks(string(m[1])); err == nil {
			packages = filepath.Dir(mlir)
		}
	}
	dirs := []string{filepath.Join(packages, "../../include")}
	for _, name := range []string{"mlir/MLIRConfig.cmake", "llvm/LLVMConfig.cmake"} {
		config, _ := os.ReadFile(filepath.Join(packages, name))
		if m := includeSetting().FindSubmatch(config); m != nil {
			dirs = append(dirs, strings.Split(string(m[1]), ";")...)
		}
	}
	return dirs
}

// findIn returns the path of a header, or "".
func findIn(dirs []string, header string) string {
	for _, dir := range dirs {
		path := filepath.Join(dir, header)
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}
