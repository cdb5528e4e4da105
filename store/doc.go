// Package store keeps one site's folder: a JSONL dataset for each kind, the
// logs beside them, and under state/ the key index, the frontier and the
// caller's own blobs.
//
// Nothing is durable before Commit, and all that was done before it is
// durable after it. A whole line is never taken back: lines that a crash left
// past the last commit are kept, and are not doubled when the run repeats the
// work. The files are the user's and are the truth; the index is rebuilt from
// them whenever they were changed from outside.
//
// A failed write is an error, never a panic or an exit. From then on the Store
// refuses everything but WriteFile, RemoveFile and Close, and the folder opens
// again as it would after a crash. Memory does not grow with rows or tasks.
//
// One goroutine uses a Store, and one Store uses a folder.
package store
