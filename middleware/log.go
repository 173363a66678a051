package middleware

import (
	"context"
	"log/slog"

	"github.com/wordpress/wordpress/rest"
)

// Log returns hooks that write to logger: calls that succeed at debug level, refusals and retries
// at info, and calls without a response and faults in replies at warn.
func Log(logger *slog.Logger) Hooks {
	return Hooks{
		AfterCall: func(ctx context.Context, c Call, result CallResult) {
			level := slog.LevelDebug
			if result.StatusCode == 0 {
				level = slog.LevelWarn
			} else if result.Err != nil {
				level = slog.LevelInfo
			}
			if logger.Enabled(ctx, level) {
				logger.LogAttrs(ctx, level, "wordpress call", callAttrs(c,
					slog.Int("status", result.StatusCode), slog.Int("attempts", result.Attempts),
					slog.Duration("duration", result.Duration), slog.String("cache", string(result.Cache)), errorAttr(result.Err))...)
			}
		},
		OnRetry: func(ctx context.Context, try Try, retry Retry) {
			logger.LogAttrs(ctx, slog.LevelInfo, "wordpress retry",
				slog.String("method", try.Method), slog.String("url", try.URL), slog.Int("try", try.Number),
				slog.Int("status", retry.Last.StatusCode), slog.Duration("wait", retry.Wait), errorAttr(retry.Last.Err))
		},
		OnWarning: func(ctx context.Context, c Call, w rest.Warning) {
			logger.LogAttrs(ctx, slog.LevelWarn, "wordpress reply",
				callAttrs(c, slog.String("path", w.Path), slog.String("warning", w.Message))...)
		},
	}
}

func callAttrs(c Call, more ...slog.Attr) []slog.Attr {
	return append([]slog.Attr{slog.String("site", c.Site), slog.String("method", c.Method), slog.String("route", c.Route)}, more...)
}

// errorAttr gives the text alone, because a handler could dig a response's headers out of the value.
func errorAttr(err error) slog.Attr {
	if err == nil {
		return slog.Attr{}
	}
	return slog.String("error", err.Error())
}
