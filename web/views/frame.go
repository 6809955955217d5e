package views

import (
	"cmp"
	"net/url"
	"time"

	"github.com/a-h/templ"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/engine"
)

// Session describes a session or a share to the one who views it.
type Session struct {
	ID, Name, Pipeline, Compiler string
	Disabled                     []string
	Steps                        int
	Updated                      time.Time

	Parent string // the session that it was forked from
	Origin string // how, in a sentence
	Label  string // what its owner calls it

	Running, Queued, Failed bool
	Error                   string

	// Previous is the run before this one of a file that the server watches, and WatchError why there is no newer.
	Watched              bool
	Previous, WatchError string

	Shared     bool
	Unfinished bool // it was shared while it ran
	SharedStep int
	LinkOnly   bool // the viewer has a share's link, but not the server's token
	Mine       bool // this browser may change it
	Unowned    bool // so may whoever knows its address
	Can        engine.Abilities
}

func (s Session) fileName() string { return cmp.Or(s.Name, engine.DefaultName) }

// A Frame is what every part of the debugger is drawn from: a run, and the place in it that the user looks at.
type Frame struct {
	Site    Site
	Session Session
	Trace   *snapshots.Trace
	State   State

	offline bool // rendered for a file, with no server behind it
}

// SessionPath is where a session or a share is shown.
func (site Site) SessionPath(s Session) string {
	if s.Shared {
		return site.Root + "s/" + s.ID
	}
	return site.Root + "sessions/" + s.ID
}

func (f *Frame) path() string { return f.Site.SessionPath(f.Session) }

func (f *Frame) constantPath(short string) string {
	return f.Site.Root + "api/v1/sessions/" + f.Session.ID + "/constant?short=" + url.QueryEscape(short)
}

func (f *Frame) step() snapshots.Step { return f.Trace.Step(f.State.Step) }

// quickToScan is the number of ops up to which a view reads through the snapshot for hints that it can do without.
const quickToScan = 20_000

func (f *Frame) small() bool { return f.step().Ops <= quickToScan && f.Trace.Len() <= quickToScan }

// editable reports whether the producer is at hand to go on from a snapshot, as it is if it can be asked about one.
func (f *Frame) editable() bool { return f.Session.Can.Explain && !f.Session.LinkOnly }

// A View is what stands under one tab.
type View struct {
	body    templ.Component
	options templ.Component // in the toolbar, or nil
	code    *sheet          // the listing that the client may scroll through, or nil
}

// Rows is the window of the view's code that the client has scrolled to.
func (v View) Rows() templ.Component {
	if v.code == nil {
		return templ.NopComponent
	}
	return v.code.rowsInView()
}
