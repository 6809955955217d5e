package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/irexplorer/irexplorer/snapshots/session"
	"github.com/irexplorer/irexplorer/web"
)

// watchInterval is how often the watched files are looked at. Looking, unlike a notification, also sees a file that an
// editor or a linker replaces, and works on a network's file system.
const watchInterval = 200 * time.Millisecond

// stamps tells one version of some files from another.
func stamps(paths []string) []string {
	found := make([]string, len(paths))
	for i, path := range paths {
		if info, err := os.Stat(path); err == nil {
			found[i] = fmt.Sprint(info.ModTime().UnixNano(), info.Size(), info.Mode())
		}
	}
	return found
}

// watched returns the files that the opened session depends on.
func (o *opener) watched() []string {
	paths := []string{o.args.file}
	if o.rules != "" {
		paths = append(paths, o.rules)
	}
	if compilers := o.sessions.Engine().Config().Compilers; len(compilers) > 0 {
		paths = append(paths, compilers[0].Path())
	}
	return paths
}

// watch runs the file again whenever it differs from the given stamps, until ctx ends.
func (o *opener) watch(ctx context.Context, ran []string, latest *session.Session, shown *web.Watch) {
	paths, seen := o.watched(), ran
	for ticks := time.Tick(watchInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		// A file that is still being written, or is away for the moment, is given time.
		before := seen
		seen = stamps(paths)
		if slices.Equal(seen, ran) || !slices.Equal(seen, before) || slices.Contains(seen, "") {
			continue
		}
		ran = seen
		state := shown.State()
		next, err := o.open(ctx, latest)
		if err != nil {
			state.Error = err.Error()
			printError(o.cmd, err)
		} else {
			latest, state = next, web.WatchState{Session: next.Info().ID, Previous: state.Session}
		}
		shown.Set(state)
	}
}
