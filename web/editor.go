package web

import (
	"net/http"

	"github.com/irexplorer/irexplorer/internal/lit"
)

type partJSON struct {
	Text string `json:"text"`
	Line int    `json:"line"`
}

// readLitFile tells the editor the parts of a lit test or a crash reproducer, and the passes that it names for itself.
func (s *Server) readLitFile(w http.ResponseWriter, r *http.Request) error {
	file, err := readJSON[struct {
		Name   string `json:"name"`
		Source string `json:"source"`
	}](w, r, s.largeBody())
	if err != nil {
		return err
	}
	commands, _ := lit.Commands(file.Name, file.Source) // a RUN line that is being typed offers nothing yet
	marker := lit.Marker
	if len(commands) > 0 && commands[0].Marker != "" {
		marker = commands[0].Marker
	}
	writeJSON(w, http.StatusOK, struct {
		Parts    []partJSON `json:"parts"`
		Commands [][]string `json:"commands"`
	}{
		convert(lit.Split(file.Source, marker), func(p lit.Part) partJSON { return partJSON{p.Text, p.FirstLine} }),
		convert(commands, func(c lit.Command) []string { return c.Flags }),
	})
	return nil
}
