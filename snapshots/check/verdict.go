package check

import "fmt"

// A Kind is one of the verdicts.
type Kind string

// The verdicts.
const (
	Same       Kind = "same"
	Differs    Kind = "differs"
	NotChecked Kind = "not checked"
	// Unchanged is for a step that leaves the IR as it was.
	Unchanged Kind = "unchanged"
)

// Steps is a range of steps.
type Steps struct {
	First int `json:"first"`
	Last  int `json:"last"`
}

// A Verdict is what the check found of one step.
type Verdict struct {
	Kind Kind `json:"verdict"`
	// Inputs is on how many the step was the same. It is 0 for a step that changed no code that could run.
	Inputs int `json:"inputs,omitempty"`
	// Reason is what differs, or why the step was not checked.
	Reason string `json:"reason,omitempty"`
	// Together is set if the verdict is on several steps taken as one.
	Together *Steps `json:"together,omitempty"`
	// Exhaustive is set by [CompareFunctions] if every input was tried.
	Exhaustive bool `json:"-"`

	// The rest is set for a step that differs: the function, the smallest input found, and the outcomes, a line each.
	Function string   `json:"function,omitempty"`
	Input    []string `json:"input,omitempty"`
	Before   []string `json:"before,omitempty"`
	After    []string `json:"after,omitempty"`
	// Args and World are the input as a [Call] takes it.
	Args  []string `json:"-"`
	World string   `json:"-"`
}

func (v Verdict) String() string {
	var text string
	switch {
	case v.Kind == Unchanged:
		text = string(v.Kind)
	case v.Kind != Same:
		text = string(v.Kind) + ": " + v.Reason
	case v.Inputs == 0:
		text = "same: no code that can run has changed"
	case v.Inputs == 1:
		text = "same on 1 input"
	default:
		text = fmt.Sprintf("same on %d inputs", v.Inputs)
	}
	if v.Together != nil {
		text += fmt.Sprintf(" (steps %d to %d were checked as one)", v.Together.First, v.Together.Last)
	}
	return text
}

func notChecked(format string, args ...any) Verdict {
	return Verdict{Kind: NotChecked, Reason: fmt.Sprintf(format, args...)}
}

// and joins the verdicts on two parts of a step.
func (v Verdict) and(other Verdict) Verdict {
	switch {
	case v.Kind == Differs || v.Kind == NotChecked && other.Kind != Differs:
		return v
	case other.Kind == Same:
		other.Inputs += v.Inputs
	}
	return other
}
