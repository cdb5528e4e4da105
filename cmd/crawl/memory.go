package main

import (
	"cmp"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// A crawl makes much garbage and keeps little. So the heap may grow to
// heapTarget before each collection, or by a share of itself if it is that large
// already. One GOGC cannot do both: it collects a small heap too often, or doubles a large one.
const (
	heapTarget              = 100 << 20
	importHeapTarget        = 80 << 20 // the store's cache, outside the heap, fills up
	exportHeapTarget        = 60 << 20 // and these libraries keep more there
	leastGrowth, mostGrowth = 40, 400  // percent
)

// paceCollector sets the collector's pace now and after each collection, unless the user has.
func (a *app) paceCollector() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := int(100*cmp.Or(a.heapTarget.Load(), heapTarget)/max(1, live[0].Value.Uint64())) - 100
	debug.SetGCPercent(min(max(percent, leastGrowth), mostGrowth))
	runtime.AddCleanup(new(*int), func(again func()) { again() }, a.paceCollector) // garbage from the start
}
