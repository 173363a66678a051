package otelwp_test

import (
	"context"
	"fmt"
	"log"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/middleware/otelwp"
	"github.com/wordpress/wordpress/wptest"
)

func ExampleHooks() {
	site := wptest.New()
	defer site.Close()
	exporter := tracetest.NewInMemoryExporter() // stands in for your collector

	hooks, err := otelwp.Hooks(otelwp.Options{TracerProvider: sdktrace.NewTracerProvider(sdktrace.WithSyncer(exporter))})
	if err != nil {
		log.Print(err)
		return
	}
	client, _ := wordpress.Bootstrap(site.URL).WithHTTPClient(site.HTTPClient()).WithHooks(hooks).Build()
	defer client.Close()

	_, _ = client.Posts.Get(context.Background(), 42)
	for _, span := range exporter.GetSpans() {
		fmt.Println(span.SpanKind, span.Name, span.Status.Description)
	}
	// Output:
	// client GET 404
	// internal GET /wp/v2/posts/{id} 404
}
