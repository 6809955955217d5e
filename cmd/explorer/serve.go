package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/irexplorer/irexplorer/internal/parallel"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/all"
	"github.com/irexplorer/irexplorer/passes/transform"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/external"
	"github.com/irexplorer/irexplorer/snapshots/session"
	"github.com/irexplorer/irexplorer/snapshots/store"
	"github.com/irexplorer/irexplorer/web"
)

const (
	tokenVariable = "EXPLORER_TOKEN"
	shutdownGrace = 10 * time.Second
)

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

func serveCommand() *cobra.Command {
	var o serveOptions
	cmd := &cobra.Command{
		Use:   "serve [FILE [PASSES] | TRACE | LOG]",
		Short: "Serve the debugger, and print its address",
		// Pass flags are not known in advance, and their order matters.
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			pipeline, err := parseServeFlags(cmd.Flags(), args)
			if help, _ := cmd.Flags().GetBool("help"); help {
				return cmd.Help()
			}
			if err != nil {
				return usageError{err}
			}
			return o.serve(cmd, cmd.Flags().Arg(0), pipeline)
		},
	}
	o.define(cmd.Flags())
	return cmd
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

func (o *serveOptions) serve(cmd *cobra.Command, file, pipeline string) error {
	parallel.MakeRoom()
	madeToken, err := o.complete(cmd)
	if err != nil {
		return err
	}
	if o.web.Lessons, err = loadLessons(cmd, o.lessons); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	listener, err := net.Listen("tcp", o.addr)
	if err != nil {
		return fmt.Errorf("%w: choose another address with --addr", err)
	}
	defer listener.Close()
	database, err := store.Open(ctx, o.database)
	if err != nil {
		return err
	}
	defer database.Close()
	sessions := session.NewManager(database, o.limits)
	defer sessions.Close()

	address := *listener.Addr().(*net.TCPAddr)
	if o.web.Exposed = !address.IP.IsLoopback(); o.web.Exposed && o.web.Token == "" {
		o.web.Log.Warn("anybody who can reach this address can use the server; --token guards it", "addr", o.addr)
	}
	handler, err := web.NewServer(sessions, o.web)
	if err != nil {
		return err
	}
	defer handler.Close()

	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	link := cmp.Or(strings.TrimRight(o.web.PublicURL, "/"), "http://"+address.String()) + "/"
	if file != "" {
		opened, err := o.open(cmd, sessions, file, pipeline)
		if err != nil {
			return err
		}
		link += "sessions/" + opened.Info().ID
	}
	if madeToken { // A token that the operator chose stays out of logs.
		link += "?token=" + url.QueryEscape(o.web.Token)
	}
	fmt.Fprintln(cmd.OutOrStdout(), link)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	return o.serveUntilDone(ctx, listener, handler)
}

func (o *serveOptions) serveUntilDone(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       5 * time.Minute,
		WriteTimeout:      10*time.Minute + o.limits.RunTime,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(o.web.Log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	o.web.Log.Info("shutting down")
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}

// open makes the session that the command line asks for.
func (o *serveOptions) open(cmd *cobra.Command, sessions *session.Manager, file, pipeline string) (*session.Session, error) {
	name, read := file, func() ([]byte, error) { return os.ReadFile(file) }
	if file == "-" {
		name, read = "<stdin>", func() ([]byte, error) { return io.ReadAll(cmd.InOrStdin()) }
	}
	data, err := read()
	if err != nil {
		return nil, err
	}
	if snapshots.IsTrace(data) {
		if pipeline != "" {
			return nil, usagef("a trace takes no passes here: add them in the page")
		}
		trace, err := snapshots.Read(bytes.NewReader(data), o.limits.Memory)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		return sessions.Adopt(cmd.Context(), "", "", trace)
	}
	in := session.Input{Name: filepath.Base(name), Source: string(data), Pipeline: pipeline}
	if len(o.limits.Compilers) > 0 {
		in.Compiler = o.limits.Compilers[0].Name()
	}
	opened, err := sessions.Create(cmd.Context(), "", in)
	if fault, ok := errors.AsType[*session.InputError](err); ok {
		if fault.Field != "source" {
			return nil, usagef("%s", fault.Message)
		}
		input := &source{name: name, data: data, stderr: cmd.ErrOrStderr()}
		return nil, input.fail(&ir.Diagnostic{Line: fault.Line, Column: fault.Column, Message: fault.Message})
	}
	return opened, err
}
