#include "config.h"

#include "ui/common/catalog.h"

#include <glib/gi18n.h>
#include <tensorscope.h>

G_DEFINE_FINAL_TYPE_WITH_CODE (TsTopic, ts_topic, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (GTK_SOURCE_TYPE_COMPLETION_PROPOSAL, NULL))

static const struct {
  const char *name;
  size_t offset;
} properties[] = {
  { "family", offsetof (TsTopic, family) },
  { "signature", offsetof (TsTopic, signature) },
  { "help", offsetof (TsTopic, help) },
  { "example", offsetof (TsTopic, example) },
};

TsTopic *
ts_topic_new_variable (const char *name)
{
  TsTopic *self = g_object_new (TS_TYPE_TOPIC, NULL);

  self->name = g_strdup (name);
  return self;
}

static void
add_topic (GListStore *topics, const TsBuiltinInfo *info, const char *family, const char *origins)
{
  g_autoptr (TsTopic) topic = ts_topic_new_variable (info->name);

  topic->family = family;
  topic->signature = info->signature;
  topic->help = info->help;
  topic->example = info->example;
  topic->origins = origins;
  g_list_store_append (topics, topic);
}

static int
compare_topics (gconstpointer a, gconstpointer b, gpointer unused)
{
  return g_ascii_strcasecmp (((const TsTopic *) a)->name, ((const TsTopic *) b)->name);
}

GListModel *
ts_catalog_get (void)
{
  static GListStore *topics;

  if (topics)
    return G_LIST_MODEL (topics);

  topics = g_list_store_new (TS_TYPE_TOPIC);
  for (guint i = 0; ts_script_get_builtin (i); i++)
    if (!ts_op_find (ts_script_get_builtin (i)->name))
      add_topic (topics, ts_script_get_builtin (i), _ ("Language"), "");
  for (const TsOp *const *op = ts_op_list (); *op; op++)
    add_topic (topics,
               &(TsBuiltinInfo){ ts_op_get_name (*op), ts_op_get_signature (*op),
                                 ts_op_get_help (*op), ts_op_get_example (*op) },
               ts_op_get_family (*op), ts_op_get_origins (*op));
  g_list_store_sort (topics, compare_topics, NULL);
  return G_LIST_MODEL (topics);
}

TsTopic *
ts_catalog_find (const char *name)
{
  TsTopic *plain_form = NULL;

  for (guint i = 0; i < g_list_model_get_n_items (ts_catalog_get ()); i++) {
    g_autoptr (TsTopic) topic = g_list_model_get_item (ts_catalog_get (), i);
    const char *rest = g_str_has_prefix (name, topic->name) ? name + strlen (topic->name) : "?";

    if (!*rest)
      return topic;
    if (g_str_equal (rest, "_"))
      plain_form = topic;
  }
  return plain_form;
}

static void
ts_topic_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  g_value_set_string (value, G_STRUCT_MEMBER (const char *, object, properties[id - 1].offset));
}

static void
ts_topic_finalize (GObject *object)
{
  g_free (TS_TOPIC (object)->name);
  G_OBJECT_CLASS (ts_topic_parent_class)->finalize (object);
}

static void
ts_topic_class_init (TsTopicClass *klass)
{
  G_OBJECT_CLASS (klass)->get_property = ts_topic_get_property;
  G_OBJECT_CLASS (klass)->finalize = ts_topic_finalize;
  for (guint i = 0; i < G_N_ELEMENTS (properties); i++)
    g_object_class_install_property (
        G_OBJECT_CLASS (klass), i + 1,
        g_param_spec_string (properties[i].name, NULL, NULL, NULL, G_PARAM_READABLE));
}

static void
ts_topic_init (TsTopic *self)
{
}
