package main

import (
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

// newLogger does not sample, as zap's presets do: a line that is logged is kept.
func (a *app) newLogger() (*zap.Logger, error) {
	config := zap.NewProductionEncoderConfig()
	config.EncodeDuration = zapcore.StringDurationEncoder
	var encoder zapcore.Encoder
	switch a.logFormat {
	case "json":
		config.EncodeTime = zapcore.RFC3339NanoTimeEncoder
		encoder = zapcore.NewJSONEncoder(config)
	case "text":
		config.EncodeTime, config.ConsoleSeparator = zapcore.TimeEncoderOfLayout(time.TimeOnly), " "
		encoder = zapcore.NewConsoleEncoder(config)
	default:
		return nil, usagef("--log-format is text or json, not %q", a.logFormat)
	}
	level := zap.InfoLevel
	switch {
	case a.verbose:
		level = zap.DebugLevel
	case a.quiet && a.logFormat == "json": // the summary is a log line then
		level = zap.ErrorLevel
	case a.quiet:
		level = zap.FatalLevel
	}
	return zap.New(zapcore.NewCore(encoder, zapcore.AddSync(a.stderr), level)), nil
}
