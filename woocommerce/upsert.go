package woocommerce

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wordpress/wordpress/batch"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
)

// Upserted is the outcome of [ProductService.Upsert].
type Upserted struct {
	Product *Product
	// Created reports that no product had the SKU.
	Created bool
	// Unchanged reports that the product already held the input, so it was not written.
	Unchanged bool
}

// Upsert updates the product that has the SKU, or else creates it. An input that the product already
// holds is not sent. It can be repeated, also after [rest.ErrOutcomeUnknown], and run by several callers at once.
//
// An image given by Src is copied once: it gets a name that stands for its address, so it cannot have another.
// A SKU that a variation, a trashed product or two products hold is a [*ConflictError].
// If the shop did not keep all of in, the result comes with a [*rest.NotKeptError].
func (s *ProductService) Upsert(ctx context.Context, sku string, in ProductInput, opts ...rest.Option) (*Upserted, error) {
	if in.SKU != nil && foldSKU(*in.SKU) != foldSKU(sku) {
		return nil, fmt.Errorf("wordpress: the input's SKU %.80q is not %.80q; to change a SKU, use Update", *in.SKU, sku)
	}
	in.SKU = &sku
	if err := cmp.Or(service.RefuseKey("Upsert", opts), s.checkKeyed(in)); err != nil {
		return nil, err
	}
	return s.upsert(sitepin.Hold(ctx), in, opts)
}

func (s *ProductService) upsert(ctx context.Context, in ProductInput, opts []rest.Option) (*Upserted, error) {
	for try := 0; ; try++ {
		found, err := s.lookUp(ctx, []ProductInput{in}, opts)
		if err != nil {
			return nil, err
		}
		held := found[foldSKU(*in.SKU)]
		in, unchanged, err := s.plan(in, held)
		var product *Product
		switch {
		case err != nil:
		case unchanged:
			product = &held.Product
		case held != nil:
			product, err = s.Update(ctx, held.ID, in, opts...)
		default:
			if product, err = s.Create(ctx, in, opts...); awaitRival(ctx, err, try) {
				continue
			} else if err == nil {
				made := Result[Product]{ID: product.ID, Item: product}
				s.checkAlone(ctx, []*Result[Product]{&made}, opts)
				err = made.Err
			}
		}
		if product == nil {
			return nil, err
		}
		return &Upserted{Product: product, Created: held == nil, Unchanged: unchanged}, err
	}
}

// awaitRival reports whether to look again after a create's error. It waits for a holder that the shop is still saving.
func awaitRival(ctx context.Context, err error, try int) bool {
	const maxTries, firstPause = 5, 200 * time.Millisecond
	conflict, taken := errors.AsType[*ConflictError](err)
	if !taken || conflict.ID != 0 || try >= maxTries {
		return taken && try == 0
	}
	select {
	case <-time.After(firstPause << try):
	case <-ctx.Done(): // the next lookup reports it
	}
	return true
}

// Import upserts products by the SKU in each input, with one batch for each 100.
// After a crash or an error, run it again: what is done is not written twice.
//
// The error is nil only if every product is in the shop in full. There is a result for each either way,
// in the order given. If an input has no SKU, or shares one, nothing is sent.
func (s *ProductService) Import(ctx context.Context, products []ProductInput, opts ...rest.Option) (Results[Product], error) {
	results := newBatchRun[Product](s.at, len(products), opts).results
	invalid, seen := &service.Failures{Noun: "products", Total: len(products)}, make(map[string]int, len(products))
	for i, in := range products {
		err := s.checkKeyed(in)
		if err == nil {
			if first, repeated := seen[foldSKU(*in.SKU)]; repeated {
				err = fmt.Errorf("wordpress: product %d has the SKU %.80q too", first, *in.SKU)
			}
			seen[foldSKU(*in.SKU)] = i
		}
		if err != nil {
			results[i] = Result[Product]{Outcome: batch.Refused, Err: err}
			invalid.Add(fmt.Sprint("product ", i), err)
		}
	}
	if err := cmp.Or(service.RefuseKey("Import", opts), invalid.Err()); err != nil {
		return results, err
	}
	ctx = sitepin.Hold(ctx)
	for start, size := 0, chunkSize(opts); start < len(products); start += size {
		end := min(start+size, len(products))
		if err := s.importChunk(ctx, products[start:end], results[start:end], opts); err != nil {
			return results, err
		}
	}
	return results, results.Err()
}

func (s *ProductService) importChunk(ctx context.Context, products []ProductInput, results Results[Product], opts []rest.Option) error {
	found, err := s.lookUp(ctx, products, opts)
	if err != nil {
		return err
	}
	var writes Batch[ProductInput]
	var creates, updates []int
	for i, in := range products {
		held := found[foldSKU(*in.SKU)]
		switch in, unchanged, err := s.plan(in, held); {
		case err != nil:
			results[i] = Result[Product]{Outcome: batch.Refused, Err: err}
		case unchanged:
			results[i] = Result[Product]{Outcome: batch.Existing, ID: held.ID, Item: &held.Product}
		case held != nil:
			writes.Update, updates = append(writes.Update, Change[ProductInput]{held.ID, in}), append(updates, i)
		default:
			writes.Create, creates = append(writes.Create, in), append(creates, i)
		}
	}
	written, err := s.Batch(ctx, writes, opts...)
	var made []*Result[Product]
	for n, i := range append(creates, updates...) {
		results[i] = written[n]
		switch result, created := &results[i], n < len(creates); {
		case result.Err == nil && created:
			result.Outcome, made = batch.Created, append(made, result)
		case result.Err == nil:
			result.Outcome = batch.Updated
		case created && err == nil && errors.Is(result.Err, rest.ErrConflict): // another run has just made it
			*result = resultOf(s.upsert(ctx, products[i], opts))
		}
	}
	s.checkAlone(ctx, made, opts)
	return err
}

// checkAlone fails each new product whose SKU another was given at the same time. The shop prevents
// that with a lock, but not under plain permalinks.
func (s *ProductService) checkAlone(ctx context.Context, made []*Result[Product], opts []rest.Option) {
	products := make([]ProductInput, len(made))
	for i, result := range made {
		products[i].SKU = &result.Item.SKU
	}
	found, err := s.lookUp(ctx, products, opts, "id", "sku")
	for _, result := range made {
		if held := found[foldSKU(result.Item.SKU)]; err != nil {
			result.Outcome, result.Err = batch.Unknown, reply.Doubt(fmt.Errorf("wordpress: cannot check that new product %d alone has its SKU: %w", result.ID, err))
		} else if held != nil && held.twin != 0 {
			result.Outcome, result.Err = batch.Partial, reply.Doubt(held.shared())
		}
	}
}

func resultOf(upserted *Upserted, err error) Result[Product] {
	result := Result[Product]{Outcome: outcomeOf(err), Err: err}
	if upserted != nil {
		result.ID, result.Item = upserted.Product.ID, upserted.Product
	}
	switch {
	case err != nil:
	case upserted.Created:
		result.Outcome = batch.Created
	case upserted.Unchanged:
		result.Outcome = batch.Existing
	default:
		result.Outcome = batch.Updated
	}
	return result
}

// checkKeyed refuses an input that another run could not find again, or would not leave as it is.
func (s *ProductService) checkKeyed(in ProductInput) error {
	_, replaced := in.Extra["sku"]
	switch {
	case in.SKU == nil || foldSKU(*in.SKU) == "" || replaced:
		return errors.New("wordpress: the product needs a SKU to be found by")
	case foldSKU(*in.SKU) == "0":
		return errors.New(`wordpress: the shop takes the SKU "0" for none, and does not keep it unique`)
	case in.Status == rest.StatusTrash:
		return errors.New("wordpress: a product in the trash cannot be found by its SKU; use Trash")
	case slices.ContainsFunc(in.Images, func(image ImageInput) bool { return image.ID == 0 && image.Name != "" }):
		return errors.New("wordpress: an image given by Src cannot have a Name here, since its name is how it is found again")
	}
	_, err := newWrite(s.at, in, true)
	return err
}

// A holder is a product in the edit context, with its JSON.
type holder struct {
	Product
	raw json.RawMessage
	// twin is another product with the same SKU, or 0.
	twin int64
}

func (h *holder) shared() error {
	return &ConflictError{ID: h.ID, Err: fmt.Errorf("wordpress: product %d shares the SKU %.80q; delete one of the two", h.twin, h.SKU)}
}

// lookUp returns the products that have the inputs' SKUs, by [foldSKU].
func (s *ProductService) lookUp(ctx context.Context, products []ProductInput, opts []rest.Option, fields ...string) (map[string]*holder, error) {
	var plain, lists []string
	for _, in := range products {
		if sku := strings.TrimSpace(*in.SKU); strings.Contains(sku, ",") {
			lists = append(lists, sku) // the shop finds such a one only if it is asked for alone
		} else {
			plain = append(plain, sku)
		}
	}
	if plain != nil {
		lists = append(lists, strings.Join(plain, ","))
	}
	var resp *rest.Response
	items := newLister[json.RawMessage, ProductQuery](s.at)
	opts = append(service.Lookup(opts, fields...), rest.Edit(), rest.Parallel(1), rest.Capture(&resp))
	found := map[string]*holder{}
	for _, skus := range lists {
		for raw, err := range items.All(ctx, ProductQuery{SKU: skus}, opts...) {
			if err != nil {
				return nil, err
			}
			held := &holder{raw: *raw}
			if err := resp.DecodePart("", held.raw, &held.Product); err != nil {
				return nil, err
			}
			if first := found[foldSKU(held.SKU)]; first == nil {
				found[foldSKU(held.SKU)] = held
			} else if first.ID != held.ID {
				first.twin = held.ID
			}
		}
	}
	return found, nil
}

// plan returns the input to write to held, which may be nil, and whether that would change nothing.
func (s *ProductService) plan(in ProductInput, held *holder) (_ ProductInput, unchanged bool, err error) {
	if held != nil && held.twin != 0 {
		return in, false, held.shared()
	} else if held != nil && held.Type == ProductVariation {
		return in, false, &ConflictError{ID: held.ID, Err: fmt.Errorf("wordpress: the SKU %.80q is that of a variation", *in.SKU)}
	}
	in.Images = slices.Clone(in.Images)
	for i := range in.Images {
		if image := &in.Images[i]; image.ID == 0 {
			image.Name = imageName(image.Src)
			if held != nil {
				if at := slices.IndexFunc(held.Images, func(old Image) bool { return old.Name == image.Name }); at >= 0 {
					image.ID, image.Src = held.Images[at].ID, ""
				}
			}
		}
	}
	if held == nil {
		return in, false, nil
	}
	in.Downloads = slices.Clone(in.Downloads)
	for i, file := range in.Downloads {
		if at := slices.IndexFunc(held.Downloads, func(old Download) bool { return old.File == file.File }); at >= 0 && file.ID == "" {
			in.Downloads[i].ID = held.Downloads[at].ID // or its buyers would lose access
		}
	}
	w, err := newWrite(s.at, in, false)
	return in, err == nil && w.compare(objectIn(held.raw), true).lost == nil, err
}

// imageName is stored in shops, so it must not change. It hides the address, which may hold a token.
func imageName(src string) string {
	sum := sha256.Sum256([]byte(strings.TrimSpace(src)))
	return fmt.Sprintf("image-v1-%x", sum[:8])
}
