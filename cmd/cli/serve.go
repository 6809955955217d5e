package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/internal/parallel"
	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/session"
	"github.com/irexplorer/irexplorer/snapshots/store"
	"github.com/irexplorer/irexplorer/web"
)

const (
	tokenVariable = "EXPLORER_TOKEN"
	shutdownGrace = 10 * time.Second
)

func (a app) serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "serve [FILE [PASSES] | TRACE | LOG]", Short: "Serve the debugger, and print its address",
	}
	o := serveOptions{engine: engine.Config{Passes: a.passes}}
	o.define(cmd.Flags())
	return a.takingPasses(cmd, func(args passArguments) error {
		if args.file == "" && len(args.others) > 0 {
			return usagef("unknown flag %s: if it is a pass, name a file to run it on", args.others[0])
		}
		if o.rules != "" && args.file == "" {
			return usagef("--rules needs a FILE to run them on; in the page, rules go into the Rules tab")
		}
		if o.watch && isStdin(args.file) {
			return usagef("--watch needs the name of a file")
		}
		if o.watch {
			o.web.Watch = &web.Watch{}
		}
		return o.serve(cmd, args)
	})
}

func (o *serveOptions) serve(cmd *cobra.Command, args passArguments) error {
	parallel.MakeRoom()
	madeToken, err := o.complete(cmd)
	if err != nil {
		return err
	}
	e := engine.New(o.engine)
	if o.web.Lessons, err = loadLessons(cmd, e, o.lessons); err != nil {
		return err
	}
	ctx, stop := interruptible(cmd)
	// The compilers' recorders are built now, so that the first run need not wait for all of that.
	var builds sync.WaitGroup
	defer builds.Wait()
	defer stop()
	for _, compiler := range o.engine.Compilers {
		builds.Go(func() { _ = compiler.Prepare(ctx) }) // It fails only when it is stopped.
	}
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
	database.MaxSize = int64(o.storeMiB) << 20
	sessions := session.NewManager(database, e, o.limits)
	defer sessions.Close()
	sessions.BoundMemory()
	context.AfterFunc(ctx, sessions.Close) // Runs and questions end at once, and other requests get some time.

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
	if args.file != "" {
		file := &opener{o, cmd, sessions, args}
		versions := stamps(file.watched())
		opened, err := file.open(ctx, nil)
		if err != nil {
			return err
		}
		if o.watch {
			o.web.Watch.Set(web.WatchState{Session: opened.Info().ID})
			go file.watch(ctx, versions, opened, o.web.Watch)
		}
		link += "sessions/" + opened.Info().ID
	}
	if madeToken { // A token that the operator chose stays out of logs.
		link += "?token=" + url.QueryEscape(o.web.Token)
	}
	fmt.Fprintln(cmd.OutOrStdout(), link)
	return o.serveUntilDone(ctx, listener, handler)
}

func (o *serveOptions) serveUntilDone(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       web.UploadTimeout,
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
