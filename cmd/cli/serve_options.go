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

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/internal/parallel"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/external"
	"github.com/irexplorer/irexplorer/snapshots/record"
	"github.com/irexplorer/irexplorer/snapshots/session"
	"github.com/irexplorer/irexplorer/web"
	"github.com/irexplorer/irexplorer/web/lessons"
)

// serveOptions are the flags of `explorer serve`, completed from the environment.
type serveOptions struct {
	addr, database       string
	external             external.Options
	compilers, libraries []string
	rules, lessons       string
	memoryMiB, storeMiB  int
	logLevel             slog.Level
	lit                  litFlags
	watch, logJSON       bool
	without              []string
	engine               engine.Config
	limits               session.Config
	web                  web.Config
}

func (o *serveOptions) define(flags *pflag.FlagSet) {
	defaults := session.DefaultConfig()
	flags.StringVar(&o.addr, "addr", "127.0.0.1:8080", "listen on `HOST:PORT`")
	flags.StringVar(&o.database, "db", "",
		"a SQLite `PATH`, or a PostgreSQL URL or settings (default $EXPLORER_DB, or a file)")
	flags.StringVar(&o.web.Token, "token", "", "demand this secret of every request (default $"+tokenVariable+")")
	flags.BoolVar(&o.web.OpenShares, "open-shares", false, "let a share's link be read without that token")
	flags.StringVar(&o.web.PublicURL, "public-url", "", "the `URL` that users see, behind a proxy")
	flags.StringVar(&o.web.ClientIPHeader, "client-ip-header", "",
		"the `HEADER` to which your proxy appends the client's address")
	flags.StringArrayVar(&o.compilers, "compiler", nil, "offer the *-opt at `PATH`; the first one runs FILE")
	defineRecorder(flags, &o.external)
	flags.StringArrayVar(&o.libraries, "transform-library", nil,
		"give every transform script the sequences in the file or directory at `PATH`")
	flags.StringVar(&o.lessons, "lessons", "", "also serve the Markdown lessons in `DIR`")
	flags.StringArrayVar(&o.without, "without", nil, "run FILE without the pattern or fold of this `name`")
	flags.BoolVar(&o.watch, "watch", false, "run FILE again whenever it or the compiler changes")
	o.lit.define(flags)
	defineRules(flags, &o.rules)
	defineInputLimits(flags, &o.engine)
	flags.IntVar(&o.engine.MaxSteps, "max-steps", record.DefaultMaxSteps, "steps in a session")
	flags.DurationVar(&o.limits.RunTime, "run-time", defaults.RunTime, "time for one run")
	flags.IntVar(&o.memoryMiB, "memory", defaults.Memory>>20, "`MiB` for all sessions and their work")
	flags.IntVar(&o.storeMiB, "max-store", 20<<10, "`MiB` in the database, past which new work is refused")
	flags.IntVar(&o.limits.Workers, "workers", defaults.Workers, "runs at once")
	flags.IntVar(&o.limits.Queue, "queue", defaults.Queue, "runs that may wait")
	flags.IntVar(&o.web.RateLimit, "rate-limit", web.DefaultRateLimit, "changes a minute from one client")
	flags.DurationVar(&o.limits.Idle, "idle", defaults.Idle,
		"time without a viewer after which a session leaves memory")
	flags.DurationVar(&o.limits.Expiry, "expiry", defaults.Expiry,
		"time without a viewer after which an unshared session is deleted")
	flags.TextVar(&o.logLevel, "log-level", slog.LevelInfo, "debug, info, warn or error")
	flags.BoolVar(&o.logJSON, "log-json", false, "write the log as JSON")
}

// complete fills in what the flags leave to the environment. It reports whether it made up a token.
func (o *serveOptions) complete(cmd *cobra.Command) (madeToken bool, err error) {
	logOptions := &slog.HandlerOptions{Level: o.logLevel}
	log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), logOptions))
	if o.logJSON {
		log = slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), logOptions))
	}
	o.engine.Log, o.limits.Log, o.web.Log = log, log, log
	// On a small machine a run leaves one core to the pages that show it.
	o.engine.Serial = parallel.Cores() <= 2
	o.limits.Memory = o.memoryMiB << 20
	if !cmd.Flags().Changed("max-input") {
		o.engine.MaxInput = min(o.engine.MaxInput, o.limits.Memory/8)
	}

	if o.database = cmp.Or(o.database, os.Getenv("EXPLORER_DB")); o.database == "" {
		dir, err := userDataDir()
		if err != nil {
			return false, fmt.Errorf("%w: name a database with --db", err)
		}
		o.database = filepath.Join(dir, "irexplorer", "explorer.db")
	}
	o.external.Say = func(line string) { cmd.PrintErrln(line) }
	o.external.Timeout = o.limits.RunTime
	o.external.MaxOutput = max(o.engine.MaxInput, external.DefaultMaxOutput)
	for _, path := range o.compilers {
		compiler, err := external.NewCompiler(path, o.external)
		if err != nil {
			return false, err
		}
		o.engine.Compilers = append(o.engine.Compilers, compiler)
	}
	if o.engine.Libraries, err = readLibraries(o.libraries, o.engine); err != nil {
		return false, err
	}
	// A compiler's passes can read and write files.
	if o.web.Token = cmp.Or(o.web.Token, os.Getenv(tokenVariable)); o.web.Token == "" && len(o.compilers) > 0 {
		o.web.OpenShares, madeToken = true, true
		o.web.Token, err = ownToken()
	}
	return madeToken, err
}

// readLibraries reads and checks transform libraries at start-up, since no request may make the server read a file.
func readLibraries(paths []string, config engine.Config) ([]engine.Library, error) {
	syntax := asm.Config{Registry: config.Passes.Dialects(), AllowUnregistered: true, MaxNesting: config.MaxNesting}
	files, err := passes.ReadLibraries(paths, syntax)
	return lists.Map(files, func(file *asm.File) engine.Library {
		return engine.Library{Name: filepath.Base(file.Name), Source: file.Text}
	}), err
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
func loadLessons(cmd *cobra.Command, e *engine.Engine, folder string) ([]*lessons.Lesson, error) {
	if folder == "" {
		return nil, nil
	}
	own, err := lessons.Load(cmd.Context(), e, os.DirFS(folder))
	if fault, ok := errors.AsType[*lessons.Error](err); ok {
		name := filepath.Join(folder, fault.File)
		data, _ := os.ReadFile(name) // only to show the line
		input := &source{name: name, text: string(data), stderr: cmd.ErrOrStderr()}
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
