package web

import (
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/a-h/templ"
	"github.com/go-chi/chi/v5"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/session"
	"github.com/irexplorer/irexplorer/web/views"
)

// debugger serves the page of a session or a share, and the fragments of it that the client asks for.
// Unlike the API, the fragments may change with any release.
type debugger struct {
	*Server
	outlines *lru.Cache[outlineKey, *views.Outline]
}

// An outline follows a Trace as it grows. A run that another replica takes over grows in the same way.
type outlineKey struct{ id, filter string }

const keptOutlines = 64

func newDebugger(s *Server) *debugger {
	outlines, _ := lru.New[outlineKey, *views.Outline](keptOutlines) // only a size below 1 is refused
	return &debugger{Server: s, outlines: outlines}
}

func (d *debugger) routes(r chi.Router) {
	r.Get("/", d.page(d.open(visit.wholePage)))
	r.Get("/stage", d.fragment(func(v visit) templ.Component { return v.filledWorkspace().Stage() }))
	r.Get("/progress", d.fragment(func(v visit) templ.Component { return v.workspace().Progress() }))
	r.Get("/steps", d.fragment(func(v visit) templ.Component { return v.workspace().List.Rows() }))
	r.Get("/rows", d.fragment(func(v visit) templ.Component { return v.view().Rows() }))
	r.Get("/why", d.fragment(func(v visit) templ.Component { return v.why().Render() }))
	r.Get("/check", d.fragment(visit.check))
	r.Get("/test.mlir", d.page(d.open(visit.exportTest)))
	r.Get("/report.md", d.page(d.open(visit.exportReport)))
	r.Get("/export.html", d.page(d.open(visit.exportPage)))
}

// A visit is a request with the session that it is about, and the place in it that the request's query names.
type visit struct {
	*debugger
	*http.Request
	session *session.Session
	frame   *views.Frame
}

func (d *debugger) open(handle func(visit, http.ResponseWriter) error) func(http.ResponseWriter, *http.Request) error {
	return func(w http.ResponseWriter, r *http.Request) error {
		found, err := d.sessions.Get(r.Context(), chi.URLParam(r, "id"))
		if err != nil {
			return err
		}
		info, trace, query := found.Info(), found.Trace(), r.URL.Query()
		if info.Shared && !query.Has("step") {
			query = sendersView(info, query)
		} else if trace.Header().Inferred && !query.Has("step") {
			openAtFirstChange(trace, query)
		}
		outline := func(filter string) *views.Outline { return d.outline(info.ID, filter) }
		frame := &views.Frame{
			Site: d.site(), Session: sessionModel(info), Trace: trace, State: views.ParseState(query, trace, outline),
		}
		frame.Session.Mine, frame.Session.Unowned = found.OwnedBy(owner(r)), found.OwnedBy("")
		frame.Session.Can = d.engine.Abilities(found.Run())
		if d.linkOnly {
			frame.Session.LinkOnly, frame.Session.Mine, frame.Session.Can = true, false, engine.Abilities{}
		}
		if watch := d.config.Watch; watch != nil {
			if now := watch.State(); now.Session == info.ID {
				frame.Session.Watched, frame.Session.Previous, frame.Session.WatchError = true, now.Previous, now.Error
			}
		}
		return handle(visit{d, r, found, frame}, w)
	}
}

// sendersView is the query with which a share opens. What a chat or a reader adds to its link goes on top.
func sendersView(info session.Info, added url.Values) url.Values {
	query, _ := url.ParseQuery(info.View) // what does not parse is left out
	query.Set("step", strconv.Itoa(info.Step))
	maps.Copy(query, added)
	return query
}

// openAtFirstChange skips the passes with which a log begins that did nothing.
func openAtFirstChange(trace *snapshots.Trace, query url.Values) {
	for step := range trace.Steps(1, trace.Len()) {
		if step.Changed {
			query.Set("step", strconv.Itoa(step.Index))
			return
		}
	}
}

func (d *debugger) outline(id, filter string) *views.Outline {
	key := outlineKey{id, filter}
	outline, ok := d.outlines.Get(key)
	if !ok {
		outline = views.NewOutline(filter)
		d.outlines.Add(key, outline)
	}
	return outline
}

func (d *debugger) fragment(part func(visit) templ.Component) http.HandlerFunc {
	return d.endpoint(d.open(func(v visit, w http.ResponseWriter) error { return render(w, v.Request, part(v)) }))
}

// workspace has what costs nothing to fill in.
func (v visit) workspace() *views.Workspace {
	f, checks := v.frame, v.sessions.Checks(v.session)
	return &views.Workspace{
		Frame: f,
		List:  views.StepList{Frame: f, Outline: v.outline(f.Session.ID, f.State.Filter()), Checks: checks},
		Inspector: views.Inspector{
			Frame: f, Why: views.Why{Frame: f}, Verdict: views.Verdict{Frame: f, Checks: checks},
			Reference: v.reference(),
		},
	}
}

// quickToParse is the number of ops up to which the stage waits for the patterns' answers. Past it they follow.
const quickToParse = 500

func (v visit) filledWorkspace() *views.Workspace {
	ws := v.workspace()
	ws.View = v.view()
	// Without the database there is no list of forks, but what is in memory can still be read.
	family, _ := v.sessions.Family(v.Context(), owner(v.Request), ws.Session.ID)
	ws.Forks = convert(family, sessionModel)
	// Dumps come from another program, which takes its time to answer.
	if ws.Trace.Step(ws.State.Step).Ops <= quickToParse && !ws.Trace.Header().Inferred {
		ws.Inspector.Why = v.why()
	}
	return ws
}

func (v visit) wholePage(w http.ResponseWriter) error {
	ws := v.filledWorkspace()
	ws.Reading, ws.LocalOnly, ws.Audience = readingOf(v.Request), v.localOnly(), v.audience()
	if ws.Session.Shared {
		allowEmbedding(w)
		ws.URL = v.absoluteURL(v.Request, "/s/"+ws.Session.ID)
	}
	return render(w, v.Request, ws.Page())
}

// checkSlice is how long one request goes on checking steps other than the one in view.
const checkSlice = 400 * time.Millisecond

func (v visit) check() templ.Component {
	verdict := v.workspace().Inspector.Verdict
	var further time.Duration
	if verdict.Sweeps() {
		further = checkSlice
	}
	verdict.Error = v.describe(v.checkSteps(v.Context(), v.session, v.frame.State.Step, further))
	return verdict.Render()
}

// exportTest is the API's route for a link to follow, so that a refusal is a page.
func (v visit) exportTest(w http.ResponseWriter) error {
	return v.apiLitTest(w, v.Request, v.session, v.frame.State.Step)
}

func (v visit) exportReport(w http.ResponseWriter) error {
	return v.apiReport(w, v.Request, v.session, v.frame.State.Step)
}

func (v visit) exportPage(w http.ResponseWriter) error {
	return apiOfflinePage(w, v.Request, v.frame.Trace, v.frame.State.Step)
}
