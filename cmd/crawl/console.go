package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/term"
)

// A console is standard error. On a terminal, it keeps a live line below
// whatever else is written. It is safe for concurrent use.
type console struct {
	mu       sync.Mutex
	w        io.Writer
	terminal *os.File // nil if w is not one
	live     string
}

func newConsole(w io.Writer) *console {
	c := &console{w: w}
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		c.terminal = file
	}
	return c
}

const eraseLine = "\r\x1b[K"

// Write takes whole lines.
func (c *console) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	text := printable(string(p))
	if c.live != "" {
		text = eraseLine + text + c.live
	}
	_, err := io.WriteString(c.w, text)
	return len(p), err
}

// setLive replaces the live line; "" removes it. Off a terminal it does nothing.
func (c *console) setLive(line string) {
	if c.terminal == nil {
		return
	}
	// A line that wrapped could not be erased.
	if width, _, err := term.GetSize(int(c.terminal.Fd())); err == nil && width > 1 {
		line = fmt.Sprintf("%.*s", width-1, line)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.live = printable(line)
	fmt.Fprint(c.w, eraseLine+c.live)
}

// printable keeps scraped text from acting on a terminal.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, s)
}
