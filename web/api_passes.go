package web

import (
	"net/http"

	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/snapshots/external"
)

type catalogJSON struct {
	Passes    []passInfoJSON `json:"passes"`
	Compilers []string       `json:"compilers"`
}

type passInfoJSON struct {
	Name    string       `json:"name"`
	Summary string       `json:"summary"`
	Options []optionJSON `json:"options"`
}

type optionJSON struct {
	Name    string   `json:"name"`
	Default string   `json:"default"`
	Summary string   `json:"summary"`
	Choices []string `json:"choices,omitempty"`
}

// apiPasses lists the passes of a compiler, or else the built-in ones, and the names of all compilers.
func (s *Server) apiPasses(w http.ResponseWriter, r *http.Request) error {
	catalog := catalogJSON{Compilers: convert(s.sessions.Config().Compilers, (*external.Compiler).Name)}
	if name := r.URL.Query().Get("compiler"); name == "" {
		catalog.Passes = convert(passes.Registry().All(), builtInPassJSON)
	} else {
		compiler, err := s.sessions.Compiler(name)
		if err != nil {
			return err
		}
		found, err := compiler.Passes(r.Context())
		if err != nil {
			return err
		}
		catalog.Passes = convert(found, compilerPassJSON)
	}
	writeJSON(w, http.StatusOK, catalog)
	return nil
}

func builtInPassJSON(p *pass.Pass) passInfoJSON {
	return passInfoJSON{p.Name, p.Summary, convert(p.Options, func(o pass.Option) optionJSON {
		return optionJSON{Name: o.Name, Default: o.Default, Summary: o.Summary, Choices: o.Choices}
	})}
}

func compilerPassJSON(p external.PassInfo) passInfoJSON {
	return passInfoJSON{p.Name, p.Summary, convert(p.Options, func(o external.OptionInfo) optionJSON {
		return optionJSON{Name: o.Name, Summary: o.Summary, Choices: o.Choices}
	})}
}
