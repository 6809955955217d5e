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
	"github.com/irexplorer/irexplorer/snapshots/session"
	"github.com/irexplorer/irexplorer/web/internal/distribution"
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
	r.Get("/", d.page(d.open(d.whole)))
	r.Get("/stage", d.endpoint(d.open(d.stage)))
	r.Get("/progress", d.fragment((*views.Workspace).Progress))
	r.Get("/steps", d.fragment((*views.Workspace).Steps))
	r.Get("/rows", d.endpoint(d.open(d.rows)))
	r.Get("/check", d.endpoint(d.open(d.check)))
	r.Get("/why", d.endpoint(d.open(d.why)))
	r.Get("/test.mlir", d.page(d.open(d.exportTest)))
	r.Get("/export.html", d.page(d.open(exportPage)))
}

// A visit is a request with the session that it is about, and that session as the request's query sees it.
type visit struct {
	*http.Request
	session   *session.Session
	workspace *views.Workspace
}

func (d *debugger) open(handle func(http.ResponseWriter, visit) error) func(http.ResponseWriter, *http.Request) error {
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
		workspace := &views.Workspace{
			Site: d.site(), Info: info, Trace: trace, State: views.ParseState(query, trace.Len()),
			Outline: d.outline(info.ID, query.Get("filter")), Checks: d.sessions.Checks(found), Mine: found.OwnedBy(owner(r)), LocalOnly: d.localOnly(),
		}
		if other, err := d.sessions.Get(r.Context(), query.Get("with")); err == nil {
			workspace.Other = &views.Run{Info: other.Info(), Trace: other.Trace()}
			if query.Get("view") == "compare" {
				workspace.Here, workspace.Other.Step, workspace.Diverged = session.Divergence(found, other)
			}
		}
		return handle(w, visit{r, found, workspace})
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

func (d *debugger) fragment(part func(*views.Workspace) templ.Component) http.HandlerFunc {
	return d.endpoint(d.open(func(w http.ResponseWriter, v visit) error { return render(w, v.Request, part(v.workspace)) }))
}

func (d *debugger) whole(w http.ResponseWriter, v visit) error {
	ws := v.workspace
	ws.Reading, ws.Unowned = readingOf(v.Request), v.session.OwnedBy("")
	if ws.Info.Shared {
		allowEmbedding(w)
		ws.URL = d.absoluteURL(v.Request, "/s/"+ws.Info.ID)
	}
	// Without the database there is no list of forks, but what is in memory can still be read.
	ws.Forks, _ = d.sessions.Family(v.Context(), owner(v.Request), ws.Info.ID)
	d.consultEngine(v)
	return render(w, v.Request, ws.Page())
}

func (d *debugger) stage(w http.ResponseWriter, v visit) error {
	d.consultEngine(v)
	return render(w, v.Request, v.workspace.Stage())
}

// quickToParse is the number of ops up to which the stage waits for the patterns' answers. Past it they follow.
const quickToParse = 500

// consultEngine gets the stage what the Trace alone does not hold.
func (d *debugger) consultEngine(v visit) {
	ws := v.workspace
	err := d.try(v)
	if ws.State.ShowsLanes() { // Who holds what is known even of a function that cannot be run.
		ws.Lanes, err = distribution.Describe(v.Context(), d.sessions, v.session, ws.State.From, ws.State.Step, ws.State.Op)
	}
	ws.Trouble = d.trouble(v, err)
	if ws.Trace.Step(ws.State.Step).Ops <= quickToParse {
		ws.Answers = d.askPatterns(v)
	}
}

// try runs a function, if the open view shows one's values.
func (d *debugger) try(v visit) (err error) {
	if function, args, wanted := v.workspace.WantsTrial(); wanted {
		v.workspace.Trial, err = d.runFunction(v.Context(), v.session, v.workspace.State.Step, function, args)
	}
	return err
}

func (d *debugger) rows(w http.ResponseWriter, v visit) error {
	_ = d.try(v) // the stage has told of its error
	return render(w, v.Request, v.workspace.Rows())
}

// checkSlice is how long one request goes on checking steps other than the one in view.
const checkSlice = 400 * time.Millisecond

func (d *debugger) check(w http.ResponseWriter, v visit) error {
	var further time.Duration
	if v.workspace.Sweeps() {
		further = checkSlice
	}
	err := d.checkSteps(v.Context(), v.session, v.workspace.State.Step, further)
	return render(w, v.Request, v.workspace.Verdict(d.trouble(v, err)))
}

func (d *debugger) why(w http.ResponseWriter, v visit) error {
	v.workspace.Answers = d.askPatterns(v)
	return render(w, v.Request, v.workspace.Why())
}

func (d *debugger) askPatterns(v visit) *views.Answers {
	step, line, ok := v.workspace.Selected()
	if !ok {
		return nil
	}
	answer, err := d.explain(v.Context(), v.session, step, line)
	return &views.Answers{Attempts: answer.Attempts, Trouble: d.trouble(v, err)}
}

// trouble words an error for a part of the page that shows it in place of its content.
func (d *debugger) trouble(v visit, err error) string {
	if err == nil {
		return ""
	}
	return d.report(v.Request, err).Detail
}

// exportTest is the API's route for a link to follow, so that a refusal is a page.
func (d *debugger) exportTest(w http.ResponseWriter, v visit) error {
	return d.apiLitTest(w, v.Request, v.session, v.workspace.State.Step)
}

func exportPage(w http.ResponseWriter, v visit) error {
	return apiOfflinePage(w, v.Request, v.workspace.Trace, v.workspace.State.Step)
}
