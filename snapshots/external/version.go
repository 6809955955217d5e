package external

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// Version returns the line of the compiler's --version that has its version.
func (c *Compiler) Version(ctx context.Context) string {
	said := c.run(ctx, command{args: []string{"--version"}}).stdout
	for line := range strings.Lines(said) {
		if strings.Contains(line, "version") {
			return strings.TrimSpace(line)
		}
	}
	return cmp.Or(strings.TrimSpace(said), "unknown version")
}

// Path returns the compiler's absolute path.
func (c *Compiler) Path() string { return c.path }

// OtherFlags returns the flags of a request that name no pass.
func (c *Compiler) OtherFlags(ctx context.Context, request Request) []string {
	passes, _ := c.Passes(ctx) // A compiler that lists none cannot have run any.
	flags := slices.Clone(request.Flags)
	const allow = "--allow-unregistered-dialect"
	if strings.Contains(request.Pipeline, allow) {
		flags = append(flags, allow)
	}
	return slices.DeleteFunc(flags, func(flag string) bool {
		name, _, _ := strings.Cut(strings.TrimLeft(flag, "-"), "=")
		return name == pipelineFlag || slices.ContainsFunc(passes, func(p PassInfo) bool { return p.Name == name })
	})
}
