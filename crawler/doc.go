// Package crawler runs a site: it visits pages, puts their rows before the
// gate, and stores those that pass.
//
// Visits run many at once and hold no state. Their results are settled one at
// a time, and a page is done only once its rows and links are durable, so a run
// that is killed, interrupted or halted resumes with nothing lost or doubled.
//
// The package does not link the browser, the cluster or the exporters. A
// program that wants them passes them in through [Options].
package crawler
