package external

import (
	"embed"
	"slices"
	"strings"
	"sync"
)

//go:embed recorder
var recorderSource embed.FS

// The files that users get of the recorder.
const (
	HeaderName = "IRExplorer.h"
	PluginName = "ExplorerPlugin.cpp"
)

const headerOpening = `// The recorder of IR Explorer, which reports each pass, pattern, fold and transform op.
//
// Include this in the file that has your compiler's main, and call
//
//   irexplorer::registerRecorder(registry);
//
// before MlirOptMain. It does nothing unless the explorer started the program. It needs GCC or Clang.
// If you do not link the transform dialect, define IR_EXPLORER_NO_TRANSFORM_DIALECT first.
//
// Written by "explorer plugin". Write it again when you upgrade the explorer.

#pragma once
`

// Sources returns the recorder's C++ by file name: one header, and the file that makes a dialect plugin of it.
var Sources = sync.OnceValue(func() map[string]string {
	read := func(name string) string {
		text, _ := recorderSource.ReadFile("recorder/" + name) // A test builds the result.
		return string(text)
	}
	var joined []string
	var header strings.Builder
	var join func(name string)
	join = func(name string) {
		joined = append(joined, name)
		for line := range strings.Lines(strings.TrimPrefix(read(name), "#pragma once\n")) {
			part, isInclude := strings.CutPrefix(strings.TrimSuffix(line, "\"\n"), `#include "`)
			if !isInclude || strings.Contains(part, "/") {
				header.WriteString(line)
			} else if !slices.Contains(joined, part) {
				join(part)
			}
		}
	}
	join("recorder.h")
	return map[string]string{HeaderName: headerOpening + header.String(), PluginName: read(PluginName)}
})
