package external

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/irexplorer/irexplorer/internal/lazy"
)

// A pluginBuild makes the recorder into a library in the user's cache, whose name says all that it was made from.
type pluginBuild struct {
	cxx     string
	flags   []string
	library string
}

var majorVersion = lazy.Regexp(`define LLVM_VERSION_MAJOR (\d+)`)

// planBuild returns an error that says what the user can do about it.
func (c *Compiler) planBuild() (*pluginBuild, error) {
	dirs := findHeaders(c.path, c.options.BuildTree)
	if dirs == nil {
		return nil, errors.New("install its MLIR's headers or name its build tree with --compiler-build, " +
			"or " + includeAdvice)
	}
	b := &pluginBuild{flags: PluginFlags(dirs...)}
	version, _ := os.ReadFile(findIn(dirs, versionHeader))
	names := []string{os.Getenv("CXX"), "clang++", "c++"} // Clang takes half the time
	if m := majorVersion().FindSubmatch(version); m != nil {
		names = []string{names[0], "clang++-" + string(m[1]), names[1], names[2]}
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			b.cxx = cmp.Or(b.cxx, path)
		}
	}
	if b.cxx == "" {
		return nil, errors.New("install a C++ compiler, or name one in CXX")
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, fmt.Errorf("give it a cache directory (%w)", err)
	}
	var changed time.Time
	if info, err := os.Stat(findIn(dirs, "mlir/IR/PatternMatch.h")); err == nil {
		changed = info.ModTime().UTC()
	}
	key := sha256.Sum256(fmt.Append(nil, Sources(), b.flags, b.cxx, version, changed))
	b.library = filepath.Join(cache, "irexplorer", fmt.Sprintf("recorder-%x.so", key[:8]))
	return b, nil
}

// PluginFlags returns the flags with which a C++ compiler builds the plugin against the headers in some directories.
func PluginFlags(includeDirs ...string) []string {
	flags := []string{"-std=c++17", "-O2", "-DNDEBUG", "-shared", "-fPIC", "-fno-rtti", "-fno-exceptions"}
	if runtime.GOOS == "darwin" {
		flags = append(flags, "-undefined", "dynamic_lookup")
	}
	for _, dir := range includeDirs {
		flags = append(flags, "-I"+dir)
	}
	return flags
}

// run builds the library, unless another process does so first. A build that fails leaves its log, and is not tried
// again while that is there.
func (b *pluginBuild) run(ctx context.Context, c *Compiler) error {
	cache, log := filepath.Dir(b.library), strings.TrimSuffix(b.library, ".so")+".log"
	if err := os.MkdirAll(cache, 0o700); err != nil {
		return fmt.Errorf("give it a cache directory (%w)", err)
	}
	defer lockFolder(ctx, cache)()
	if !exists(b.library) && !exists(log) {
		if c.options.Say != nil {
			c.options.Say("Building the recorder for " + c.Name() + ". That takes some seconds, and only once.")
		}
		output, err := b.compile(ctx)
		if ctx.Err() == nil && strings.Contains(output, "error: ") {
			_ = os.WriteFile(log, []byte(output), 0o600) // Without it, the build is only tried again.
		} else if err != nil {
			return fmt.Errorf("mend its build (%w)", err)
		}
	}
	if !exists(b.library) {
		return fmt.Errorf("see why it did not build in %s, and delete that file to try again", log)
	}
	return nil
}

func (b *pluginBuild) compile(ctx context.Context) (output string, err error) {
	scratch, err := os.MkdirTemp(filepath.Dir(b.library), "build-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	if err := writeFiles(scratch, Sources()); err != nil {
		return "", err
	}
	var said strings.Builder
	cmd := exec.CommandContext(ctx, b.cxx, append(b.flags, PluginName, "-o", "plugin.so")...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = scratch, &said, &said
	if err := runAsGroup(cmd); err != nil {
		return said.String(), err
	}
	return "", os.Rename(filepath.Join(scratch, "plugin.so"), b.library)
}
