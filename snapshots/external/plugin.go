package external

import (
	"bytes"
	"context"
	_ "embed" // for the plugin's source

	"github.com/irexplorer/irexplorer/snapshots"
)

//go:embed plugin/ExplorerPlugin.cpp
var pluginSource string

// PluginSource returns the C++ of a dialect plugin that reports every pattern in a single run.
func PluginSource() string { return pluginSource }

// pluginGreeting is what the plugin prints once it is in place.
const pluginGreeting = "// IR Explorer plugin 1\n"

// runWithPlugin reports whether the plugin took part in the run. The exit status does not tell: a
// compiler that cannot load a plugin says so and carries on.
func (j *job) runWithPlugin(ctx context.Context, b *snapshots.Builder) (result, bool) {
	if j.options.Plugin == "" {
		return result{}, false
	}
	r := j.runPasses(ctx, printAfterAll, "--load-dialect-plugin="+j.options.Plugin)
	if !bytes.Contains(r.stderr, []byte(pluginGreeting)) {
		b.Warn(j.Name() + " did not load the plugin, so patterns come from debug counters.")
		return result{}, false
	}
	r.stderr = bytes.ReplaceAll(r.stderr, []byte(pluginGreeting), nil)
	return r, true
}
