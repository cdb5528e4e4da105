// Package clean turns scraped bytes and text into values that can be trusted.
//
// The steps run in this order: [Decode] makes a page UTF-8; [NodeText] or
// [Markup] takes the markup out; [Text] mends mojibake and settles whitespace
// and Unicode; then [Number], [Int], [Price], [Bool], [Dates.Parse] or
// [Base.Resolve] gives the text its type.
//
// Every cleaner refuses rather than guesses, and its error names the cause.
// Errors do not repeat the whole value, which the caller has. Numbers never
// pass through a float. Everything here is safe for concurrent use, does no
// I/O and reads no clock.
package clean

import "errors"

// Every error about a value wraps one of these.
var (
	// ErrEncoding means that the text lost characters when it was decoded.
	ErrEncoding = errors.New("undecodable text")
	// ErrAmbiguous means that the text has two readings, and nothing tells which is meant.
	ErrAmbiguous = errors.New("ambiguous")
	// ErrUnreadable means that the text is not a value of the type asked for.
	ErrUnreadable = errors.New("unreadable")
)

// A refusal is a message for people, which programs can tell by its kind.
type refusal struct {
	kind    error
	message string
}

func (r *refusal) Error() string { return r.message }
func (r *refusal) Unwrap() error { return r.kind }

func unreadable(message string) error { return &refusal{ErrUnreadable, message} }
func ambiguous(message string) error  { return &refusal{ErrAmbiguous, "ambiguous: " + message} }
