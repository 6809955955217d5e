package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/all"
	"github.com/irexplorer/irexplorer/passes/transform"
	"github.com/irexplorer/irexplorer/snapshots/external"
	"github.com/irexplorer/irexplorer/snapshots/session"
	"github.com/irexplorer/irexplorer/web"
	"github.com/irexplorer/irexplorer/web/lessons"
)

// serveOptions are the flags of `explorer serve`, completed from the environment.
type serveOptions struct {
	addr, database, plugin string
	compilers, libraries   []string
	lessons                string
	memoryMiB              int
	logLevel               slog.Level
	logJSON                bool
	limits                 session.Config
	web                    web.Config
}

func (o *serveOptions) define(flags *pflag.FlagSet) {
	defaults := session.DefaultConfig()
	flags.StringVar(&o.addr, "addr", "127.0.0.1:8080", "listen on `HOST:PORT`")
	flags.StringVar(&o.database, "db", "", "a SQLite `PATH` or a postgres:// URL (default $EXPLORER_DB, or a file in your data directory)")
	flags.StringVar(&o.web.Token, "token", "", "demand this secret of every request (default $"+tokenVariable+")")
	flags.StringVar(&o.web.PublicURL, "public-url", "", "the `URL` that users see, behind a proxy")
	flags.StringVar(&o.web.ClientIPHeader, "client-ip-header", "", "the `HEADER` to which your proxy appends the client's address")
	flags.StringArrayVar(&o.compilers, "compiler", nil, "offer the *-opt at `PATH`; the first one runs FILE")
	flags.StringVar(&o.plugin, "plugin", "", "the `LIBRARY` that reports those compilers' patterns; see explorer plugin")
	flags.StringArrayVar(&o.libraries, "transform-library", nil, "give every transform script the sequences in the file or directory at `PATH`")
	flags.StringVar(&o.lessons, "lessons", "", "also serve the Markdown lessons in `DIR`")
	flags.IntVar(&o.limits.MaxInput, "max-input", defaults.MaxInput, "`bytes` of source, log or trace file")
	flags.IntVar(&o.limits.MaxDepth, "max-nesting", defaults.MaxDepth, "levels of nesting")
	flags.IntVar(&o.limits.MaxSteps, "max-steps", defaults.MaxSteps, "steps in a session")
	flags.DurationVar(&o.limits.RunTime, "run-time", defaults.RunTime, "time for one run")
	flags.IntVar(&o.memoryMiB, "memory", defaults.Memory>>20, "`MiB` for all sessions together")
	flags.IntVar(&o.limits.Workers, "workers", defaults.Workers, "runs at once")
	flags.IntVar(&o.limits.Queue, "queue", defaults.Queue, "runs that may wait")
	flags.IntVar(&o.web.RateLimit, "rate-limit", web.DefaultRateLimit, "changes a minute from one client")
	flags.DurationVar(&o.limits.Idle, "idle", defaults.Idle, "time without a viewer after which a session leaves memory")
	flags.DurationVar(&o.limits.Expiry, "expiry", defaults.Expiry, "time without a viewer after which an unshared session is deleted")
	flags.TextVar(&o.logLevel, "log-level", slog.LevelInfo, "debug, info, warn or error")
	flags.BoolVar(&o.logJSON, "log-json", false, "write the log as JSON")
}

// parseServeFlags sets the command's own flags, and returns the others as a pipeline.
func parseServeFlags(flags *pflag.FlagSet, args []string) (pipeline string, err error) {
	var own, passFlags, stages []string
	for i := 0; i < len(args); i++ {
		arg := args[i]
		name, value, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		switch flag := flags.Lookup(name); {
		case !strings.HasPrefix(arg, "-") || name == "" || name == "h":
			own = append(own, arg)
		case flag != nil:
			own = append(own, "--"+strings.TrimLeft(arg, "-"))
			if !hasValue && flag.NoOptDefVal == "" && i+1 < len(args) {
				i++
				own = append(own, args[i])
			}
		default:
			passFlags = append(passFlags, arg)
			switch {
			case name != "pass-pipeline" && hasValue:
				value = name + "{" + value + "}"
			case name != "pass-pipeline":
				value = name
			case !hasValue && i+1 < len(args):
				i++
				value = args[i]
			}
			stages = append(stages, value)
		}
	}
	if err := flags.Parse(own); err != nil {
		return "", err
	}
	flags.Visit(func(flag *pflag.Flag) {
		kind, value := flag.Value.Type(), flag.Value.String()
		if (kind == "int" || kind == "duration") && (value[0] == '-' || value == "0" || value == "0s") {
			err = fmt.Errorf("--%s must be greater than zero", flag.Name)
		}
	})
	switch {
	case flags.NArg() > 1:
		err = fmt.Errorf("one file can be opened, and %d were given", flags.NArg())
	case flags.NArg() == 0 && len(passFlags) > 0:
		err = fmt.Errorf("unknown flag %s: if it is a pass, name a file to run it on", passFlags[0])
	}
	return strings.Join(stages, ","), err
}

// complete fills in what the flags leave to the environment. It reports whether it made up a token.
func (o *serveOptions) complete(cmd *cobra.Command) (madeToken bool, err error) {
	logOptions := &slog.HandlerOptions{Level: o.logLevel}
	log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), logOptions))
	if o.logJSON {
		log = slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), logOptions))
	}
	o.limits.Log, o.web.Log = log, log
	o.limits.Memory = o.memoryMiB << 20

	if o.database = cmp.Or(o.database, os.Getenv("EXPLORER_DB")); o.database == "" {
		dir, err := userDataDir()
		if err != nil {
			return false, fmt.Errorf("%w: name a database with --db", err)
		}
		o.database = filepath.Join(dir, "irexplorer", "explorer.db")
	}
	for _, path := range o.compilers {
		compiler, err := external.NewCompiler(path, external.Options{Plugin: o.plugin, Timeout: o.limits.RunTime, MaxOutput: o.limits.MaxInput})
		if err != nil {
			return false, err
		}
		o.limits.Compilers = append(o.limits.Compilers, compiler)
	}
	if o.limits.Libraries, err = readLibraries(o.libraries, o.limits.MaxDepth); err != nil {
		return false, err
	}
	// A compiler's passes can read and write files.
	if o.web.Token = cmp.Or(o.web.Token, os.Getenv(tokenVariable)); o.web.Token == "" && len(o.compilers) > 0 {
		o.web.Token, madeToken = session.NewID(), true
	}
	return madeToken, nil
}

// readLibraries reads and checks transform libraries at start-up, since no request may make the server read a file.
func readLibraries(paths []string, maxNesting int) ([]session.Library, error) {
	files, err := transform.ReadLibraries(paths, asm.Config{Registry: all.Dialects(), AllowUnregistered: true, MaxNesting: maxNesting})
	var libraries []session.Library
	for _, file := range files {
		libraries = append(libraries, session.Library{Name: filepath.Base(file.Name), Source: file.Text})
	}
	return libraries, err
}

func userDataDir() (string, error) {
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return os.UserConfigDir()
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share"), err
}

// loadLessons reads the folder that --lessons names, if it names one.
func loadLessons(cmd *cobra.Command, folder string) ([]*lessons.Lesson, error) {
	if folder == "" {
		return nil, nil
	}
	own, err := lessons.Load(cmd.Context(), os.DirFS(folder))
	if fault, ok := errors.AsType[*lessons.Error](err); ok {
		name := filepath.Join(folder, fault.File)
		data, _ := os.ReadFile(name) // only to show the line
		input := &source{name: name, data: data, stderr: cmd.ErrOrStderr()}
		return nil, input.fail(&ir.Diagnostic{Line: fault.Line, Column: fault.Column, Message: fault.Message})
	}
	if unreadable, ok := errors.AsType[*fs.PathError](err); ok {
		unreadable.Path = filepath.Join(folder, unreadable.Path)
	}
	if err == nil && len(own) == 0 {
		err = fmt.Errorf("there is no lesson in %s: a lesson is a file NAME.md", folder)
	}
	return own, err
}
