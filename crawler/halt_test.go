package crawler

import (
	"context"
	"errors"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gatecrawl/gatecrawl/gate"
	"github.com/gatecrawl/gatecrawl/internal/demo"
	"github.com/gatecrawl/gatecrawl/store"
)

func TestAHaltAndAFixLoseNothing(t *testing.T) {
	r, shop := shopRig(t, 300)
	shop.SetLayout(demo.Renamed, 150)
	halted := r.run(Halted)
	if halt := halted.Halt; halt.Reason != gate.ReasonLayout || strings.Join(halt.Fields, " ") != "price" || len(r.lines("held")) != halted.Rows.Held {
		t.Errorf("got %+v and %+v", halt, halted.Rows)
	}
	r.run(Halted) // running again must not make broken the new normal

	shop.SetLayout(demo.Original, 0)
	if fixed := r.run(Finished); fixed.Run != halted.Run || fixed.Rows != (RowCounts{Extracted: 300, Written: 300}) || len(r.lines("held")) > 0 {
		t.Errorf("got %+v", fixed.Rows)
	}
	r.expectAll(shop)
}

func TestAPlausibleWrongValueIsNeverWritten(t *testing.T) {
	r, shop := shopRig(t, 300)
	shop.SetLayout(demo.Misleading, 150)
	r.run(Halted)
	if n := r.expectTrue(shop); n < 100 {
		t.Errorf("only %d good rows were written", n)
	}

	s, err := store.Open(r.dir(), r.plan().Datasets(), store.Options{})
	if err != nil {
		t.Fatal(err)
	}
	before, after, err := SavedPages(s)
	if err := errors.Join(err, s.Close()); err != nil || len(before) == 0 || len(after) == 0 || len(after[0].Document.Body) == 0 {
		t.Errorf("%d pages saved from before and %d from after: %v", len(before), len(after), err)
	}
}

func TestARunKilledBeforeAChangeStillKnowsTheSite(t *testing.T) {
	r, shop := shopRig(t, 300)
	ctx, stop := context.WithCancel(t.Context())
	var served atomic.Int64
	r.serve(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if served.Add(1) > 200 {
			<-ctx.Done()
		}
		shop.ServeHTTP(w, request)
	}))
	// Rows come right after their commit, when a copy of the folder is what a kill would leave.
	killed, rows := t.TempDir(), 0
	r.options.OnRow = func(Row) {
		if rows++; rows == 50 {
			if err := os.CopyFS(killed, os.DirFS(r.options.Out)); err != nil {
				t.Error(err)
			}
			stop()
		}
	}
	r.runUntil(ctx, Interrupted)

	r.options.Out, r.options.OnRow = killed, nil
	shop.SetLayout(demo.Misleading, 0)
	r.run(Halted)
	r.expectTrue(shop)
}

func TestAcceptReleasesTheHeldRows(t *testing.T) {
	r, shop := shopRig(t, 300)
	r.site = strings.Replace(r.site, "gt: 0}", "gt: 0, optional: true}", 1)
	if _, err := Accept(r.plan(), r.options); !errors.Is(err, gate.ErrNoHalt) {
		t.Errorf("with no halt: %v", err)
	}
	shop.SetLayout(demo.Renamed, 150)
	held := r.run(Halted).Rows.Held
	if rows, err := Accept(r.plan(), r.options); err != nil || held == 0 || rows != (RowCounts{Extracted: held, Written: held}) {
		t.Errorf("of %d held rows: %+v, %v", held, rows, err)
	}
	if rows := r.run(Finished).Rows; rows != (RowCounts{Extracted: 300, Written: 300}) || len(r.lines("product")) != 300 {
		t.Errorf("got %+v", rows)
	}
	r.run(Finished)
}
