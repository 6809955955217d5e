package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/web/lessons"
	"github.com/irexplorer/irexplorer/web/views"
)

// rewrite replaces a part of an exercise's text, by selecting it and typing.
func (b *browser) rewrite(exercise, old, typed string) {
	b.t.Helper()
	evaluate[bool](b, script(`{
		const editor = document.querySelector(%[1]s + " textarea");
		editor.focus();
		editor.setSelectionRange(editor.value.indexOf(%[2]s), editor.value.indexOf(%[2]s) + %[2]s.length);
		true
	}`, exercise, old))
	b.press(typed)
}

func TestAStudentCompletesALesson(t *testing.T) {
	s, b := (&server{t: t, prefix: "/course"}).start(), openBrowser(t)
	b.visit(s.url("/"))
	b.click(".bar a", "Lessons")
	b.click(".course a", "Hoisting")
	b.atStep(0)
	b.hover("#lesson .term", "invariant")
	b.sees("#definition", "The same in every iteration")
	b.screenshot("term")

	b.click(".step-link", "%scale can follow")
	b.sees("#view .moved", "%scale")
	b.sees(".step-link[aria-current]", "%scale can follow")
	b.click(".step-link", "The division by %people stays")
	b.sees("#why", "may be zero")
	b.waitUntil(`document.querySelector("#lesson").scrollTop > 0`)

	b.click("#exercise-1 button", "%q = ")
	b.sees("#exercise-1 .verdict", "it divides by %n, which may be zero")
	b.screenshot("wrong")
	b.click("#exercise-1 button", "%s = ")
	b.sees("#exercise-1 .verdict.right", "A remainder is a division too")

	b.click("#exercise-2 button", "Check")
	b.sees("#exercise-2 .verdict", "%i is defined inside the loop")
	b.rewrite("#exercise-2", "%a, %i", "%a, %b")
	b.click("#exercise-2 button", "Check")
	b.sees("#exercise-2 .verdict", "does not do what it should")
	b.screenshot("differs")
	b.rewrite("#exercise-2", "%part, %b", "%part, %i")
	b.click("#exercise-2 button", "Check")
	b.sees("#lesson-done", "every exercise")

	b.click(".step-link", "The division by 4 leaves")
	b.click("#reference", "")
	b.sees("h1", "HoistLoopInvariant")
	b.screenshot("reference")
	b.click("a", "Open the live example")
	b.sees("#step-name", "HoistLoopInvariant")
	b.click("#lesson a", "Lessons")
	b.sees(".course .badge", "2 of 2 solved")
	b.screenshot("index")

	b.click(".course a", "Patterns")
	b.click("#exercise-2 button.line", "%a = ")
	b.click("#exercise-2 [data-rule]", "EraseDeadOp")
	b.sees("#exercise-2 .verdict", "%a is used by %b")
	b.screenshot("by-hand")
	for _, move := range [][2]string{
		{"%b = ", "MulIMulIConstant"}, {"%a = ", "EraseDeadOp"}, {"%c3 = ", "EraseDeadOp"},
	} {
		b.click("#exercise-2 button.line", move[0])
		b.sees("#exercise-2 [aria-pressed=true]", move[0])
		b.click("#exercise-2 [data-rule]", move[1])
		b.waitUntil(`!document.querySelector("#exercise-2 [aria-pressed=true]")`)
	}
	b.sees("#exercise-2 .verdict.right", "That is the goal")
}

// This is how to proofread: it takes a picture of the page after each link of each lesson.
func TestAStudentWritesARuleAndLosesNothing(t *testing.T) {
	s, b := (&server{t: t}).start(), openBrowser(t)
	other := b.secondTab()
	other.visit(s.url("/lessons/peephole"))
	other.rewrite("#exercise-2", "return %y", "return %x")

	b.visit(s.url("/lessons/peephole"))
	b.click("#exercise-1 button", "Check")
	b.sees("#exercise-1 .verdict pre", "%x = -")
	b.screenshot("wrong")
	b.rewrite("#exercise-1", "divsi", "divui")
	b.visit(s.url("/lessons/loops"))
	b.click(".step-link", "One step")
	b.sees("#step-name", "LinalgRewritePattern")
	b.screenshot("loops")
	b.visit(s.url("/lessons/peephole"))
	b.rewrite("#exercise-1", "shrsi", "shrui")
	b.click("#exercise-1 button", "Check")
	b.sees("#exercise-1 .verdict.right", "right for all inputs")

	other.click("#exercise-2 button", "Check")
	other.sees("#lesson-done", "every exercise")
}

func TestAnExportedCourseStepsOffline(t *testing.T) {
	course, err := lessons.BuiltIn(t.Context(), engine.New(engine.Config{Passes: passes.Registry()}))
	if err != nil {
		t.Fatal(err)
	}
	files, err := views.Course(course)
	if err != nil {
		t.Fatal(err)
	}
	site := fstest.MapFS{}
	for _, file := range files {
		var text bytes.Buffer
		if err := file.Write(t.Context(), &text); err != nil {
			t.Fatal(err)
		}
		site[file.Name] = &fstest.MapFile{Data: text.Bytes()}
	}
	host, b := httptest.NewServer(http.FileServerFS(site)), openBrowser(t)
	defer host.Close()
	b.visit(host.URL)
	b.click(".course a", "From linalg to loops")
	b.sees(".exercise", "Only the compiler can judge")
	b.click(".step-link", "One step")
	b.waitUntil(`frames.debugger.document.querySelector("#step-name")?.textContent.includes("LinalgRewritePattern")`)
	b.screenshot("course")
}

func TestEveryStepLinkLeadsToItsStep(t *testing.T) {
	if os.Getenv("EXPLORER_SCREENSHOTS") == "" {
		t.Skip("it is slow, and runs only with EXPLORER_SCREENSHOTS")
	}
	all, err := lessons.BuiltIn(t.Context(), engine.New(engine.Config{Passes: passes.Registry()}))
	must(t, err)
	s, b := serve(t), openBrowser(t)
	for _, lesson := range all {
		b.visit(s.url("/lessons/" + lesson.Name))
		for i := range b.count(".step-link") {
			link := fmt.Sprintf(`document.querySelectorAll(".step-link")[%d]`, i)
			evaluate[bool](b, link+`.scrollIntoView({ block: "center" });`+link+".click(); true")
			b.waitUntil(
				link + `?.ariaCurrent && document.querySelector("#heading").dataset.step === new URLSearchParams(` +
					link + `.search).get("step")`)
			b.screenshot(fmt.Sprintf("%s-%02d", lesson.Name, i))
		}
	}
}

func TestTeachingPagesAreAccessible(t *testing.T) {
	axe := axeSource(t)
	s, b := serve(t), openBrowser(t)
	for _, page := range []string{
		"lessons", "lessons/folding", "reference/passes/mem2reg", "reference/rules/FoldIdentity", "reference/glossary",
	} {
		b.visit(s.url("/" + page))
		b.audit(axe, strings.ReplaceAll(page, "/", "-"))
	}

	b.do(chromedp.EmulateViewport(390, 800))
	b.visit(s.url("/lessons/miscompile"))
	b.click(".step-link", "Go to the one")
	b.sees("#verdict", "changes the meaning")
	if evaluate[bool](b, "document.body.scrollWidth > innerWidth") {
		t.Error("a lesson is wider than a phone")
	}
	b.screenshot("phone")
	b.do(chromedp.EmulateViewport(1440, 800))
	b.click("#run-witness", "")
	b.sees("#tabs [aria-current]", "Run")
	b.screenshot("witness")
}

func TestAClassFollowsAcrossADroppedConnection(t *testing.T) {
	s := (&server{t: t, prefix: "/course"}).start()
	teacher, student := openBrowser(t), openBrowser(t)
	scripted := s.create(example(t, "constants"))
	teacher.visit(scripted)
	teacher.waitForRun()
	teacher.click("#present", "")
	teacher.waitFor("#presentation")
	teacher.screenshot("presenter")
	student.visit(evaluate[string](teacher, `document.querySelector("#follow-link").value`))
	teacher.press(kb.Escape + kb.ArrowRight + kb.ArrowRight)
	student.atStep(3)
	if page := evaluate[string](student, "location.href"); strings.HasPrefix(page, scripted) {
		t.Error("the student has the address of a session that obeys all who know it")
	}
	teacher.click("#view .line", "%week")
	student.sees("#view .selected", "%week")

	student.press(kb.Home)
	student.sees("#following", "On your own")
	teacher.press(kb.ArrowRight)
	teacher.atStep(4)
	student.atStep(0)
	student.screenshot("wandering")
	student.click("#rejoin", "")
	student.atStep(4)

	for _, b := range []*browser{teacher, student} {
		b.expectOutage()
	}
	s.stop()
	student.sees("#following", "Reconnecting")
	teacher.press(kb.ArrowRight)
	s.start()
	student.atStep(5)

	teacher.visit(s.url("/lessons/mem2reg"))
	student.sees("#lesson h1", "From C variables")
	teacher.click(".step-link", "In the end")
	student.sees("#view .block", "^test")
	teacher.click("#present", "Presenting")
	teacher.click("#stop-presenting", "")
	student.sees("#toasts", "has ended")
}

func TestAShareStepsInsideCourseNotes(t *testing.T) {
	_, b := openSession(t, example(t, "constants"))
	evaluate[bool](b, "navigator.clipboard.writeText = async (text) => { window.copied = text }; true")
	b.press(kb.ArrowRight + "s")
	b.waitFor("#copy-embed:enabled")
	b.click("#copy-embed", "")
	b.waitUntil("window.copied")
	frame := evaluate[string](b, "copied")
	notes := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!DOCTYPE html><link rel="icon" href="data:,"><h1>Week 3</h1>`, frame)
	}))
	defer notes.Close()

	b.expectError("Blocked autofocusing") // of the closed dialogs, as in any other site's frame
	b.visit(notes.URL)
	b.do(chromedp.WaitVisible("body.framed #heading[data-step='2']"), chromedp.WaitVisible("#unframe"),
		chromedp.Click("#next"))
	b.do(chromedp.WaitVisible("#heading[data-step='3']"))
	b.screenshot("embedded")
}
