package export

import (
	"bufio"
	"context"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/gatecrawl/gatecrawl/extract"
	"github.com/gatecrawl/gatecrawl/store"
)

// rowGroupBytes is about how much text goes into a row group, which is built in memory.
const rowGroupBytes = 4 << 20

// smallZstd encodes with a window to suit a page. parquet-go's own keeps 16 MB for each of several encoders.
type smallZstd struct {
	compress.Codec
	encoder *zstd.Encoder
}

func (z *smallZstd) Encode(dst, src []byte) ([]byte, error) {
	return z.encoder.EncodeAll(src, dst[:0]), nil
}

// An orderedGroup keeps the site file's order, where parquet.Group sorts by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func parquetSchema(h *sheet) *parquet.Schema {
	group := orderedGroup{Group: parquet.Group{}}
	for _, c := range h.columns {
		node := parquetType(&c)
		if c.list {
			node = parquet.List(node)
		}
		group.Group[c.name] = parquet.Optional(node)
		group.fields = append(group.fields, parquet.Group{c.name: group.Group[c.name]}.Fields()...)
	}
	return parquet.NewSchema(h.Name, group)
}

func parquetType(c *column) parquet.Node {
	switch c.typ {
	case extract.Int:
		return parquet.Int(64)
	case extract.Number, extract.Price:
		return parquet.Decimal(c.scale, decimalDigits, parquet.FixedLenByteArrayType(16))
	case extract.Bool:
		return parquet.Leaf(parquet.BooleanType)
	case extract.Date:
		return parquet.Date()
	case extract.DateTime:
		return parquet.Timestamp(parquet.Microsecond)
	}
	return parquet.String()
}

// parquetValue converts text that the survey has found to fit.
func parquetValue(c *column, text string) parquet.Value {
	switch c.typ {
	case extract.Int:
		n, _ := strconv.ParseInt(text, 10, 64)
		return parquet.Int64Value(n)
	case extract.Number, extract.Price:
		return parquet.FixedLenByteArrayValue(unscaled(text, c.scale))
	case extract.Bool:
		return parquet.BooleanValue(text == "true")
	case extract.Date:
		at, _ := c.time(text)
		return parquet.Int32Value(int32(at.Unix() / (24 * 60 * 60)))
	case extract.DateTime:
		at, _ := c.time(text)
		return parquet.Int64Value(at.UnixMicro())
	}
	return parquet.ByteArrayValue([]byte(text))
}

// unscaled is the decimal times ten to the scale, as 128 bits in two's complement.
func unscaled(decimal string, scale int) []byte {
	whole, fraction := splitDecimal(decimal)
	var n big.Int
	n.SetString(whole+fraction+strings.Repeat("0", scale-len(fraction)), 10)
	if decimal[0] == '-' && n.Sign() != 0 {
		n.Sub(new(big.Int).Lsh(big.NewInt(1), 128), &n)
	}
	return n.FillBytes(make([]byte, 16))
}

func writeParquet(ctx context.Context, w *bufio.Writer, sheets []*sheet) error {
	h := sheets[0]
	if err := h.survey(ctx); err != nil {
		return err
	}
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20), zstd.WithZeroFrames(true))
	if err != nil {
		return err
	}
	codec := &smallZstd{&parquet.Zstd, encoder}
	writer := parquet.NewWriter(w, parquetSchema(h), parquet.Compression(codec),
		parquet.DefaultEncodingFor(parquet.ByteArray, &parquet.Plain)) // which every reader knows
	rows, size := make([]parquet.Row, 1), 0
	err = h.each(ctx, func(_ *store.Version, cells []cell) error {
		row := slices.Delete(rows[0], 0, len(rows[0]))
		for i, v := range cells {
			c := &h.columns[i]
			if size += len(v.text); v.null() {
				row = append(row, parquet.NullValue().Level(0, 0, i))
			} else if !c.list {
				row = append(row, parquetValue(c, v.text).Level(0, 1, i))
			}
			for n, item := range v.items {
				size += len(item)
				row = append(row, parquetValue(c, item).Level(min(n, 1), 2, i))
			}
		}
		rows[0] = row
		if _, err := writer.WriteRows(rows); err != nil || size < rowGroupBytes {
			return err
		}
		size = 0
		return writer.Flush()
	})
	if err != nil {
		return err
	}
	return writer.Close()
}
