package web

import (
	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/internal/lit"
)

// readLitFile tells the editor the parts of a lit test or a crash reproducer, and the passes that it names for itself.
func readLitFile(c *call) (any, error) {
	file, err := readJSON[struct {
		Name   string `json:"name"`
		Source string `json:"source"`
	}](c, c.largeBody())
	if err != nil {
		return nil, err
	}
	commands, _ := lit.Commands(file.Name, file.Source) // a RUN line that is being typed offers nothing yet
	marker := lit.Marker
	if len(commands) > 0 && commands[0].Marker != "" {
		marker = commands[0].Marker
	}
	part := func(p lit.Part) object { return object{"text": p.Text, "line": p.FirstLine} }
	flags := func(command lit.Command) []string { return command.Flags }
	return object{"parts": lists.Map(lit.Split(file.Source, marker), part), "commands": lists.Map(commands, flags)}, nil
}
