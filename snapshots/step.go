package snapshots

import (
	"fmt"
	"strings"

	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// LineID names one version of one line. Ids count from 1 in order of insertion.
type LineID int32

// OpID names an op through all its moves and edits. The writer chooses it; 0 is no op.
type OpID int32

// Line is one version of a line of the module.
type Line struct {
	Text  string // without indentation or newline; a Trace gives large constants in short form
	Op    OpID
	Flags LineFlags
	Loc   Location
}

// LineFlags tell how a line nests and what part of its op it is.
type LineFlags uint8

// The flags of a line. Their values are part of the file format.
const (
	Opens        LineFlags = 1 << iota // the following lines are one deeper
	Closes                             // this line is one shallower; `} else {` also opens
	Label                              // a block label, printed one level out
	Head                               // the first line of an op
	Tail                               // the last line of an op, after which its location prints
	LocationOnly                       // an alias definition, shown only along with locations
	Moved                              // born by a move: a line of the same op dies in the same step
)

// Location tells where an op comes from.
type Location struct {
	// Line and Column are where the op stood in the input, or 0 if it did not.
	Line, Column int32
	// Text is what goes inside loc(...). If empty, that is the input file at Line and Column.
	Text string
}

// Header describes what a Trace was made from.
type Header struct {
	Name     string // the input's file name
	Source   string // the input's text
	Pipeline string
	Rules    string // the text of the user's own rules
	Producer string // the program that ran the passes
	Inferred bool   // the text is another compiler's, and holds no locations but those that it printed
	// ByIdentity says that such a compiler reported its ops one by one, so that nothing was matched between dumps.
	ByIdentity bool
}

// Kind is the sort of change that a step makes. The set is open.
type Kind string

// The kinds of step that the built-in passes make.
const (
	KindPattern       = Kind(rewrite.KindPattern)
	KindFold          = Kind(rewrite.KindFold)
	KindDead          = Kind(rewrite.KindDead)
	KindConstantHoist = Kind(rewrite.KindConstantHoist)
	KindConstantMerge = Kind(rewrite.KindConstantMerge)
	KindCSE           = Kind(rewrite.KindCSE)
	KindHoist         = Kind(rewrite.KindHoist)
	KindSimplify      = Kind(rewrite.KindSimplify)
	KindPromote       = Kind(rewrite.KindPromote)
	KindSplit         = Kind(rewrite.KindSplit)
	KindTransform     = Kind(rewrite.KindTransform)
)

// The kinds of step that no rewriter makes.
const (
	// KindPass is all that a pass did, or all that it did outside any other step.
	KindPass Kind = "pass"
	// KindFailure ends a run that failed.
	KindFailure Kind = "failure"
	// KindCommit is what a dialect conversion does once every op is legal: it makes its casts real, or removes them.
	KindCommit Kind = "commit"
	// KindRollback undoes a dialect conversion that failed, in a pass that then goes on.
	KindRollback Kind = "rollback"
	// KindPatternAndCleanUp is a pattern together with folds and removals that another compiler
	// does not let us tell apart from it.
	KindPatternAndCleanUp Kind = "pattern and clean-up"
)

// TidyUp reports whether steps of this kind only clear up after another.
func (k Kind) TidyUp() bool {
	return k == KindDead || strings.HasPrefix(string(k), "constant-")
}

// Step is one named change. Its JSON form is what `explorer steps --json` prints.
type Step struct {
	// The Trace fills these in; a Builder ignores them.
	Index    int    `json:"index"`     // from 1
	Pass     int    `json:"passIndex"` // into [Trace.Passes]
	PassName string `json:"pass"`
	Changed  bool   `json:"changed"` // whether it inserted or erased a line

	Kind   Kind    `json:"kind"`
	Name   string  `json:"name"` // AddIAddConstant
	Op     string  `json:"op"`   // arith.addi
	OpID   OpID    `json:"opId,omitempty"`
	Value  string  `json:"value,omitempty"`  // %sum
	Func   string  `json:"func,omitempty"`   // @softmax
	Group  string  `json:"group,omitempty"`  // the slot or variable
	Parent int     `json:"parent,omitempty"` // the earlier step that caused or contains it
	Ops    int     `json:"ops"`              // how many ops there are afterwards
	Events []Event `json:"events,omitempty"`
	Notes  []Note  `json:"notes,omitempty"`

	// Dump is the text that another compiler printed for this step, if one did. [Trace.Dump] gives it exactly.
	Dump string `json:"-"`
}

// Event is one thing that the rewriter told its listener.
type Event struct {
	Kind  EventKind `json:"kind"`
	Op    OpID      `json:"op"`
	Other OpID      `json:"other,omitempty"` // the op that replaces Op
}

// EventKind tells what happened in an Event.
type EventKind uint8

// The kinds of event. Their values are part of the file format.
const (
	OpInserted EventKind = iota
	OpMoved
	OpModified
	OpReplaced
	OpErased
	BlockInserted
	BlockErased
	BlockArgumentsChanged
)

var eventNames = [...]string{
	"op inserted", "op moved", "op modified", "op replaced", "op erased",
	"block inserted", "block erased", "block arguments changed",
}

func (k EventKind) String() string {
	if int(k) < len(eventNames) {
		return eventNames[k]
	}
	return fmt.Sprintf("event %d", uint8(k))
}

// MarshalText gives the kind's name.
func (k EventKind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText is the inverse of MarshalText.
func (k *EventKind) UnmarshalText(text []byte) error {
	for kind, name := range eventNames {
		if name == string(text) {
			*k = EventKind(kind)
			return nil
		}
	}
	return fmt.Errorf("unknown kind of event %q", text)
}

// Note is something more that is known about a step.
type Note struct {
	Kind string `json:"kind"`
	Data string `json:"data"` // plain text or JSON, by kind
}

// Kinds of plain-text note that importers attach.
const (
	NoteOutput      = "output"      // what the compiler printed beside the IR
	NoteDiagnostics = "diagnostics" // why the pass failed
	NoteTried       = "tried"       // patterns that came to nothing on the step's op, one a line
)

// Pass is one run of a pass. Its steps are First to Last; it has none if Last < First.
type Pass struct {
	Name  string `json:"name"` // canonicalize
	Text  string `json:"text"` // with its options, as in a pipeline
	First int    `json:"first"`
	Last  int    `json:"last"`
}

// Failure is why a run stopped early. Pass one to [Builder.Finish] to keep a position.
type Failure struct { //nolint:errname // it is also plain data, in Status
	Message      string
	Line, Column int // in the input, or 0
}

func (f *Failure) Error() string { return f.Message }
