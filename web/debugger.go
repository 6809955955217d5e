package web

import (
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/a-h/templ"
	"github.com/go-chi/chi/v5"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/session"
	"github.com/irexplorer/irexplorer/web/views"
)

// An outline follows a Trace as it grows. A run that another replica takes over grows in the same way.
type outlineKey struct{ id, filter string }

const keptOutlines = 64

// debuggerRoutes serve the page of a session or a share, and the fragments of it that the client asks for.
// Unlike the API, the fragments may change with any release.
func (s *Server) debuggerRoutes(r chi.Router) {
	fragment := func(part func(*call) templ.Component) http.HandlerFunc {
		return s.endpoint(ofView(func(c *call) (any, error) { return part(c), nil }))
	}
	r.Get("/", s.page(ofView(wholePage)))
	r.Get("/stage", fragment(func(c *call) templ.Component { return c.filledWorkspace().Stage() }))
	r.Get("/progress", fragment(func(c *call) templ.Component { return c.workspace().Progress() }))
	r.Get("/steps", fragment(func(c *call) templ.Component { return c.workspace().List.Rows() }))
	r.Get("/rows", fragment(func(c *call) templ.Component { return c.view().Rows() }))
	r.Get("/why", fragment(func(c *call) templ.Component { return c.why().Render() }))
	r.Get("/check", fragment((*call).check))
	// These are the API's routes for a link to follow, so that a refusal is a page.
	r.Get("/test.mlir", s.page(ofView(apiLitTest)))
	r.Get("/report.md", s.page(ofView(apiReport)))
	r.Get("/export.html", s.page(ofView(apiOfflinePage)))
}

// ofView gives a handler the session, and the place in it that the query names.
func ofView(handle handler) handler {
	return ofSession(func(c *call) (any, error) {
		info, query := c.session.Info(), c.query
		if info.Shared && !query.Has("step") {
			query = sendersView(info, query)
		} else if c.trace.Header().Inferred && !query.Has("step") {
			openAtFirstChange(c.trace, query)
		}
		model := sessionModel(info)
		model.Unowned, model.LinkOnly = c.session.OwnedBy(""), c.linkOnly
		if !c.linkOnly {
			model.Mine, model.Can = c.session.OwnedBy(c.owner), c.engine.Abilities(c.session.Run())
		}
		if watch := c.config.Watch; watch != nil {
			if now := watch.State(); now.Session == info.ID {
				model.Watched, model.Previous, model.WatchError = true, now.Previous, now.Error
			}
		}
		state := views.ParseState(query, c.trace, c.outline)
		c.step, c.frame = state.Step, &views.Frame{Site: c.site(), Session: model, Trace: c.trace, State: state}
		return handle(c)
	})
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

func (c *call) outline(filter string) *views.Outline {
	key := outlineKey{c.param("id"), filter}
	outline, ok := c.outlines.Get(key)
	if !ok {
		outline = views.NewOutline(filter)
		c.outlines.Add(key, outline)
	}
	return outline
}

// workspace has what costs nothing to fill in.
func (c *call) workspace() *views.Workspace {
	f, checks := c.frame, c.sessions.Checks(c.session)
	return &views.Workspace{
		Frame: f,
		List:  views.StepList{Frame: f, Outline: c.outline(f.State.Filter()), Checks: checks},
		Inspector: views.Inspector{
			Frame: f, Why: views.Why{Frame: f}, Verdict: views.Verdict{Frame: f, Checks: checks},
			Reference: c.reference(),
		},
	}
}

// quickToParse is the number of ops up to which the stage waits for the patterns' answers. Past it they follow.
const quickToParse = 500

func (c *call) filledWorkspace() *views.Workspace {
	ws := c.workspace()
	ws.View = c.view()
	// Without the database there is no list of forks, but what is in memory can still be read.
	family, _ := c.sessions.Family(c.ctx, c.owner, ws.Session.ID)
	ws.Forks = lists.Map(family, sessionModel)
	// Dumps come from another program, which takes its time to answer.
	if ws.Trace.Step(ws.State.Step).Ops <= quickToParse && !ws.Trace.Header().Inferred {
		ws.Inspector.Why = c.why()
	}
	return ws
}

func wholePage(c *call) (any, error) {
	ws := c.filledWorkspace()
	ws.Reading, _ = c.ctx.Value(readingKey{}).(*views.Reading)
	ws.LocalOnly, ws.Audience = c.localOnly(), c.audience()
	if ws.Session.Shared {
		allowEmbedding(c.response)
		ws.URL = c.absoluteURL("/s/" + ws.Session.ID)
	}
	return ws.Page(), nil
}

// checkSlice is how long one request goes on checking steps other than the one in view.
const checkSlice = 400 * time.Millisecond

func (c *call) check() templ.Component {
	verdict := c.workspace().Inspector.Verdict
	var further time.Duration
	if verdict.Sweeps() {
		further = checkSlice
	}
	verdict.Error = c.describe(c.checkSteps(c.step, further))
	return verdict.Render()
}
