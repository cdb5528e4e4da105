// Package gate decides which extracted rows may be stored, and when a crawl
// must stop because its rules no longer fit the site.
//
// A [Validator] rejects one bad row, with reasons. A [Gate] watches the whole
// run. It holds every page back for a while and learns what each rule usually
// finds, and where. When a rule starts to find something else, it runs an
// experiment: it asks for controls, fresh copies of pages whose right values
// it knows. If those are unchanged, the odd pages are just other products. If
// they changed too, the site did, and the gate halts with the rows since the
// change still held.
//
// The gate does no I/O and reads no clock: observations go in, and decisions
// come out. It cannot see a rule that was wrong from the first page, nor new
// and plausible values in unchanged markup, which it takes for news.
package gate
