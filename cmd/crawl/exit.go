package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gatecrawl/gatecrawl/crawler"
	"github.com/gatecrawl/gatecrawl/gate"
	"github.com/gatecrawl/gatecrawl/sites"
)

const (
	exitFinished    = 0
	exitFailed      = 1
	exitUsage       = 2
	exitHalted      = 3
	exitInterrupted = 130
)

// An exitStatus ends a command that has already said what happened.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// A usageError is a mistake on the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func exitCode(err error) int {
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	switch {
	case err == nil:
		return exitFinished
	case errors.Is(err, crawler.ErrInterrupted), errors.Is(err, context.Canceled):
		return exitInterrupted
	case is[*gate.Halt](err):
		return exitHalted
	case is[usageError](err), is[*sites.Error](err):
		return exitUsage
	}
	return exitFailed
}

// gravest is the outcome of several sites, whose errors have been printed.
func gravest(errs ...error) error {
	for _, code := range []int{exitInterrupted, exitFailed, exitUsage, exitHalted} {
		if slices.ContainsFunc(errs, func(err error) bool { return exitCode(err) == code }) {
			return exitStatus(code)
		}
	}
	return nil
}

func (a *app) printError(err error) {
	switch {
	case err == nil, is[exitStatus](err):
	case a.logFormat == "json":
		a.log.Error(err.Error())
	case is[*sites.Error](err): // each line begins with its place, as editors expect
		fmt.Fprintln(a.stderr, err)
	default:
		fmt.Fprintln(a.stderr, "crawl:", err)
	}
}
