package suggest

import "testing"

func TestHintNamesTheNearestIfAnyIsNear(t *testing.T) {
	passes := []string{"canonicalize", "cse", "sccp", "mem2reg"}
	for word, want := range map[string]string{
		"canonicalise": "; did you mean 'canonicalize'?",
		"memtoreg":     "; did you mean 'mem2reg'?",
		"scp":          "; did you mean 'sccp'?",
		"inline":       "",
	} {
		if got := Hint(word, passes); got != want {
			t.Errorf("%s: got %q, want %q", word, got, want)
		}
	}
}
