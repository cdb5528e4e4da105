// Package extract turns a page into rows and links, and says where each value
// came from.
//
// Compile checks a site's rules and reports every mistake. Rules.Extract reads
// HTML, XML or JSON with them, and Rules.Record reads a row of a file.
//
// It does no I/O and judges nothing: a value that cannot be read is returned
// as invalid, with the cause, and package gate decides what that means.
package extract
