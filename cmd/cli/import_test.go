package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestImportThenLook(t *testing.T) {
	const after = "my.func @f() {\n  %0 = my.b\n  my.use %0\n}\n"
	const log = "// -----// IR Dump Before DCE (dce) //----- //\nmy.func @f() {\n  %0 = my.a\n  %1 = my.b\n  my.use " +
		"%1\n}\n\n" +
		"// -----// IR Dump After DCE (dce) //----- //\n" + after
	trace := filepath.Join(t.TempDir(), "run.trace")
	for _, c := range []struct {
		command     *cobra.Command
		args        []string
		stdin       string
		want, fault string
	}{
		{command: builtIn().importCommand(), args: []string{"-", "-o", trace}, stdin: log},
		{command: builtIn().importCommand(), args: []string{"-", "-o", trace}, stdin: after, fault: "no IR dump found"},
		{command: builtIn().stepsCommand(), args: []string{trace}, want: "1  dce  pass  DCE  my.func in @f\n"},
		{command: builtIn().stepsCommand(), args: []string{"-"}, stdin: log, fault: "not a trace file"},
		{command: builtIn().showCommand(), args: []string{trace, "--step", "last"}, want: after},
		{
			command: builtIn().showCommand(), args: []string{trace, "--step", "1", "--module"},
			want: strings.ReplaceAll(after, "%0", "%1"),
		},
		{
			command: builtIn().showCommand(), args: []string{trace, "--step", "2"},
			fault: "there is no step 2: the last is 1",
		},
		{
			command: builtIn().diffCommand(), args: []string{trace, "--step", "1", "-U0"},
			want: "--- step 0\n+++ step 1\n@@ -2,1 +1,0 @@\n-  %0 = my.a\n",
		},
		{command: builtIn().diffCommand(), args: []string{trace, "--step", "1", "--from", "1"}},
	} {
		var out strings.Builder
		c.command.SetArgs(c.args)
		c.command.SetIn(strings.NewReader(c.stdin))
		c.command.SetOut(&out)
		c.command.SilenceErrors, c.command.SilenceUsage = true, true
		err := c.command.ExecuteContext(t.Context())
		if (err != nil) != (c.fault != "") || err != nil && !strings.Contains(err.Error(), c.fault) ||
			out.String() != c.want {
			t.Errorf("%s %v: got %q and error %v, want %q and %q", c.command.Name(), c.args, out.String(), err, c.want,
				c.fault)
		}
	}
}
