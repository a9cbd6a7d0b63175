#include "config.h"

#include "document/attributes.h"

#include <glib/gi18n.h>

#define MAX_SHOWN_CHARACTERS 200
#define MAX_SHOWN_ITEMS 32

G_DEFINE_FINAL_TYPE (TsAttribute, ts_attribute, G_TYPE_OBJECT)

/* Takes a floating value. */
static TsAttribute *
new_row (const char *name, GVariant *value)
{
  TsAttribute *row = g_object_new (TS_TYPE_ATTRIBUTE, NULL);

  row->name = g_strdup (name);
  row->value = value ? g_variant_ref_sink (value) : NULL;
  return row;
}

char *
ts_attribute_dup_text (const TsAttribute *self)
{
  return g_variant_is_of_type (self->value, G_VARIANT_TYPE_STRING)
             ? g_variant_dup_string (self->value, NULL)
             : ts_attribute_to_text (self->value);
}

/* A vocabulary has 150,000 items. */
static GVariant *
take_first_items (GVariant *list)
{
  GVariantBuilder builder;

  g_variant_builder_init (&builder, g_variant_get_type (list));
  for (gsize i = 0; i < MAX_SHOWN_ITEMS; i++) {
    g_autoptr (GVariant) item = g_variant_get_child_value (list, i);

    g_variant_builder_add_value (&builder, item);
  }
  return g_variant_ref_sink (g_variant_builder_end (&builder));
}

char *
ts_attribute_dup_summary (const TsAttribute *self)
{
  gsize n_items = g_variant_is_container (self->value) ? g_variant_n_children (self->value) : 0;
  bool is_long = n_items > MAX_SHOWN_ITEMS;
  g_autoptr (GVariant) start =
      is_long ? take_first_items (self->value) : g_variant_ref (self->value);
  g_autofree char *text = ts_attribute_to_text (start);
  char *end = text;

  for (int n = 0; *end && n < MAX_SHOWN_CHARACTERS; n++)
    end = g_utf8_next_char (end);
  if (!*end && !is_long)
    return g_steal_pointer (&text);
  end -= !*end;
  *end = '\0';
  if (n_items == 0)
    return g_strconcat (text, "…", NULL);
  return g_strdup_printf (ngettext ("%'zu item: %s…", "%'zu items: %s…", n_items), n_items, text);
}

static bool
holds (const char *text, const char *query)
{
  g_autofree char *folded = g_utf8_casefold (text, -1);

  return strstr (folded, query) != NULL;
}

static bool
matches (const TsAttribute *row, const char *query)
{
  if (!*query || holds (row->name, query))
    return true;

  g_autofree char *text = g_variant_is_container (row->value) ? ts_attribute_dup_summary (row)
                                                              : ts_attribute_dup_text (row);
  return holds (text, query);
}

typedef struct {
  GPtrArray *rows;
  const char *query;
  const char *heading; /* that waits for its first row */
} Listing;

static void
add_row (Listing *listing, const char *name, GVariant *value)
{
  g_autoptr (TsAttribute) row = new_row (name, value);

  if (!matches (row, listing->query))
    return;
  if (listing->heading)
    g_ptr_array_add (listing->rows, new_row (g_steal_pointer (&listing->heading), NULL));
  g_ptr_array_add (listing->rows, g_steal_pointer (&row));
}

static void
add_attributes (Listing *listing, TsFile *file, const TsMember *member)
{
  g_autoptr (GVariant) attributes = ts_file_dup_attributes (file, member);
  const char *name;
  GVariantIter iter;
  GVariant *value;

  g_variant_iter_init (&iter, attributes);
  while (g_variant_iter_loop (&iter, "{&sv}", &name, &value))
    add_row (listing, name, value);
}

static bool
has_axes (const TsLabels *labels)
{
  for (int axis = 0; labels && axis < labels->rank; axis++)
    if (labels->axes[axis].name || labels->axes[axis].step != 0)
      return true;
  return false;
}

static void
add_axis (Listing *listing, const TsLabels *labels, int axis)
{
  int64_t length = labels->member->shape.v[axis];
  g_autofree char *name = ts_labels_dup_title (labels, axis);
  g_autofree char *first = length > 0 ? ts_labels_dup_position (labels, axis, 0) : NULL;
  g_autofree char *last = length > 1 ? ts_labels_dup_position (labels, axis, length - 1) : NULL;

  add_row (listing, name,
           last ? g_variant_new_printf (_ ("%'lld, from %s to %s"), (long long) length, first, last)
           : first ? g_variant_new_printf (_ ("%'lld, at %s"), (long long) length, first)
                   : g_variant_new_printf ("%'lld", (long long) length));
}

GPtrArray *
ts_list_attributes (TsFile *file, const TsLabels *labels, const char *query)
{
  g_autofree char *folded = g_strstrip (g_utf8_casefold (query, -1));
  Listing listing = { g_ptr_array_new_with_free_func (g_object_unref), folded, _ ("Axes") };

  for (int axis = 0; has_axes (labels) && axis < labels->rank; axis++)
    add_axis (&listing, labels, axis);
  listing.heading = _ ("Tensor");
  if (labels)
    add_attributes (&listing, file, labels->member);
  listing.heading = labels ? _ ("File") : NULL;
  add_attributes (&listing, file, NULL);
  return listing.rows;
}

bool
ts_has_attributes (TsFile *file, const TsLabels *labels)
{
  return has_axes (labels) || ts_file_count_attributes (file, NULL) > 0
         || (labels && ts_file_count_attributes (file, labels->member) > 0);
}

static void
ts_attribute_finalize (GObject *object)
{
  g_free (TS_ATTRIBUTE (object)->name);
  g_clear_pointer (&TS_ATTRIBUTE (object)->value, g_variant_unref);
  G_OBJECT_CLASS (ts_attribute_parent_class)->finalize (object);
}

static void
ts_attribute_class_init (TsAttributeClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ts_attribute_finalize;
}

static void
ts_attribute_init (TsAttribute *self)
{
}
