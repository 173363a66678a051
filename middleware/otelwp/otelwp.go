// Package otelwp reports a client's calls to OpenTelemetry: a span for each call, a child span
// for each try, and metrics of duration, retries and time in the queue.
//
// It records no headers, queries, bodies or error messages, and sends no trace headers to the site.
package otelwp

import (
	"context"
	"errors"
	"fmt"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/wordpress/wordpress/middleware"
	"github.com/wordpress/wordpress/rest"
)

const scopeName = "github.com/wordpress/wordpress/middleware/otelwp"

// Options says where to report. The zero value uses the global providers.
type Options struct {
	TracerProvider trace.TracerProvider
	MeterProvider  metric.MeterProvider
	// SiteInMetrics adds the site's address to every metric, which multiplies
	// the series by the number of sites. Spans always have it.
	SiteInMetrics bool
}

// Hooks returns hooks for the bootstrapper's WithHooks. One set serves any number of clients.
// The error is the meter provider's, if it refuses an instrument.
func Hooks(opts Options) (middleware.Hooks, error) {
	if opts.TracerProvider == nil {
		opts.TracerProvider = otel.GetTracerProvider()
	}
	if opts.MeterProvider == nil {
		opts.MeterProvider = otel.GetMeterProvider()
	}
	o := &observer{tracer: opts.TracerProvider.Tracer(scopeName), siteInMetrics: opts.SiteInMetrics}
	if err := o.makeInstruments(opts.MeterProvider.Meter(scopeName)); err != nil {
		return middleware.Hooks{}, fmt.Errorf("wordpress: otelwp: %w", err)
	}
	return middleware.Hooks{
		BeforeCall: o.beforeCall, AfterCall: o.afterCall,
		BeforeTry: o.beforeTry, AfterTry: o.afterTry,
		OnRetry: o.onRetry, OnWarning: o.onWarning,
	}, nil
}

type observer struct {
	tracer        trace.Tracer
	siteInMetrics bool

	callDuration, tryDuration, queueWait metric.Float64Histogram
	retries, warnings                    metric.Int64Counter
}

func (o *observer) makeInstruments(meter metric.Meter) error {
	var failures []error
	seconds := func(name, description string) metric.Float64Histogram {
		histogram, err := meter.Float64Histogram(name, metric.WithDescription(description), metric.WithUnit("s"),
			metric.WithExplicitBucketBoundaries(0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60))
		failures = append(failures, err)
		return histogram
	}
	count := func(name, unit, description string) metric.Int64Counter {
		counter, err := meter.Int64Counter(name, metric.WithDescription(description), metric.WithUnit(unit))
		failures = append(failures, err)
		return counter
	}
	o.callDuration = seconds("wordpress.client.call.duration", "A caller's whole wait: queue, tries and pauses.")
	o.tryDuration = seconds("wordpress.client.try.duration", "One HTTP request, to the end of its reply.")
	o.queueWait = seconds("wordpress.client.queue.wait", "A call's wait for the concurrency and rate limits.")
	o.retries = count("wordpress.client.retries", "{retry}", "Decisions to try again.")
	o.warnings = count("wordpress.client.warnings", "{warning}", "Faults in replies that were worked around.")
	return errors.Join(failures...)
}

// Other hooks may put their spans on top of ours, so each observer finds its own by these keys.
type (
	callKey struct{ *observer }
	tryKey  struct{ *observer }
)

type tracedCall struct {
	middleware.Call
	span trace.Span
}

func (o *observer) callOf(ctx context.Context) tracedCall {
	if call, ok := ctx.Value(callKey{o}).(tracedCall); ok {
		return call
	}
	return tracedCall{span: trace.SpanFromContext(context.Background())} // records nothing
}

// labels are the attributes of a measurement. They must have few values.
func (o *observer) labels(call middleware.Call, more ...attribute.KeyValue) metric.MeasurementOption {
	labels := append([]attribute.KeyValue{keyMethod.String(call.Method), keyTemplate.String(call.Template)}, more...)
	if o.siteInMetrics {
		labels = append(labels, keySite.String(call.Site))
	}
	return metric.WithAttributeSet(attribute.NewSet(labels...))
}

func (o *observer) beforeCall(ctx context.Context, call middleware.Call) context.Context {
	ctx, span := o.tracer.Start(ctx, call.Method+" "+call.Template,
		trace.WithAttributes(keyMethod.String(call.Method), keyTemplate.String(call.Template), keySite.String(call.Site)))
	return context.WithValue(ctx, callKey{o}, tracedCall{call, span})
}

func (o *observer) afterCall(ctx context.Context, call middleware.Call, result middleware.CallResult) {
	end := outcome{status: result.StatusCode, err: result.Err}
	labels := append(end.attributes(), keyCache.String(string(result.Cache)))
	o.callDuration.Record(ctx, result.Duration.Seconds(), o.labels(call, labels...))
	if result.Attempts > 0 || result.QueueWait > 0 { // cache hits would drown the calls that queued
		o.queueWait.Record(ctx, result.QueueWait.Seconds(), o.labels(call))
	}

	span := o.callOf(ctx).span
	span.SetAttributes(labels...)
	span.SetAttributes(keyAttempts.Int(result.Attempts), keyShared.Bool(result.Shared), keyQueueWait.Float64(result.QueueWait.Seconds()))
	if result.Code != "" {
		span.SetAttributes(keyCode.String(clipped(result.Code)))
	}
	finish(span, end)
}

func (o *observer) beforeTry(ctx context.Context, try middleware.Try) context.Context {
	ctx, span := o.tracer.Start(ctx, try.Method, trace.WithSpanKind(trace.SpanKindClient), trace.WithAttributes(tryAttributes(try)...))
	return context.WithValue(ctx, tryKey{o}, span)
}

func (o *observer) afterTry(ctx context.Context, _ middleware.Try, result middleware.TryResult) {
	end := outcomeOfTry(result)
	labels := end.attributes()
	o.tryDuration.Record(ctx, result.Duration.Seconds(), o.labels(o.callOf(ctx).Call, labels...))
	if span, ok := ctx.Value(tryKey{o}).(trace.Span); ok {
		span.SetAttributes(labels...)
		finish(span, end)
	}
}

func (o *observer) onRetry(ctx context.Context, _ middleware.Try, retry middleware.Retry) {
	call, labels := o.callOf(ctx), outcomeOfTry(retry.Last).attributes()
	o.retries.Add(ctx, 1, o.labels(call.Call, labels...))
	call.span.AddEvent("retry", trace.WithAttributes(append(labels, keyRetryWait.Float64(retry.Wait.Seconds()))...))
}

func (o *observer) onWarning(ctx context.Context, call middleware.Call, _ rest.Warning) {
	o.warnings.Add(ctx, 1, o.labels(call))
}

func finish(span trace.Span, end outcome) {
	if kind := end.errorType(); kind != "" {
		span.SetStatus(codes.Error, kind)
	}
	span.End()
}
