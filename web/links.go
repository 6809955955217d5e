package web

import "github.com/irexplorer/irexplorer/internal/lists"

// linkList renders the links that were made in this browser, for the Share dialog.
func linkList(c *call) (any, error) {
	shares, err := c.sessions.Links(c.ctx, c.owner)
	return c.site().Links(lists.Map(shares, sessionModel)), err
}

// audience says who can read a share's link.
func (s *Server) audience() string {
	switch {
	case s.localOnly():
		return "This server listens on loopback, so the link works on this machine only. " +
			"For anyone else, send the HTML file: it steps offline."
	case s.config.Token == "":
		return "Anyone who has the link and can reach this server can read it."
	case s.config.OpenShares:
		return "Anyone who has the link can read this share, with no token. It lets them do nothing else."
	}
	return "Only those who also have this server's token can read the link. For anyone else, send the HTML file."
}
