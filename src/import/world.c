/* SPDX-License-Identifier: MIT */
/* Finds, assumes, makes, removes and renames the files of a replay. */
#include "import/world.h"

#include <inttypes.h>

bool world_settle_type(struct node *node, enum file_type type)
{
	if (node->type == FILE_UNKNOWN) { /* only while learning, and only what was there from the start */
		node->type = type;
		node->origin->type = type;
	}
	return type == FILE_UNKNOWN || node->type == type;
}

static struct node *assume_new(struct world *world, struct node *directory, struct name name,
			       enum file_type type)
{
	if (!tree_has_room(directory, NULL) || !origins_allow(world->origins, directory->origin, name))
		return NULL;

	struct node *node = tree_add(&world->tree, directory, name, type);

	node->origin = origins_add(world->origins, directory->origin, name);
	node->origin->type = type;
	return node;
}

static struct node *make_new(struct world *world, struct node *directory, struct name name,
			     enum file_type type)
{
	if (!tree_has_room(directory, NULL))
		return NULL;

	struct node *node = tree_add(&world->tree, directory, name, type ? type : FILE_PLAIN);

	script_make(&world->script, node, DISPOSITION_CREATE, true);
	return node;
}

static struct node *make_unnamed(struct world *world, uint64_t file, enum file_type type)
{
	struct node *top = &world->tree.top;
	char text[32];
	struct name name = { text };

	do
		name.length =
			(size_t)snprintf(text, sizeof(text), "unnamed-%" PRIu64, ++world->unnamed_count);
	while (tree_find(&world->tree, top, name));

	struct node *node = assume_new(world, top, name, type);

	if (node)
		node->origin->file = file;
	else
		node = make_new(world, top, name, type);
	node->unnamed = true;
	tree_bind(&world->tree, node, file);
	return node;
}

struct node *world_base(struct world *world, uint64_t file, enum file_type type)
{
	if (!file)
		return type == FILE_PLAIN ? NULL : &world->tree.top;

	struct node *node = tree_find_file(&world->tree, file);

	if (!node)
		return make_unnamed(world, file, type);
	return world_settle_type(node, type) ? node : NULL;
}

/* The file with this id, if it has had no true name so far and could take one in `directory`. */
static struct node *unnamed_file(struct world *world, uint64_t file, const struct node *directory,
				 enum file_type type)
{
	struct node *node = file ? tree_find_file(&world->tree, file) : NULL;

	return node && node->unnamed && world_settle_type(node, type) && !tree_is_within(directory, node) &&
			       tree_has_room(directory, node)
		       ? node
		       : NULL;
}

struct node *world_assume(struct world *world, struct node *directory, struct name name, enum file_type type,
			  uint64_t file)
{
	struct node *node = tree_find(&world->tree, directory, name);

	if (node)
		return world_settle_type(node, type) ? node : NULL;
	if (!(node = unnamed_file(world, file, directory, type)))
		return assume_new(world, directory, name, type);
	if (!node->origin || !origins_allow(world->origins, directory->origin, name) ||
	    !origins_move(world->origins, node->origin, directory->origin, name))
		return NULL;
	tree_move(&world->tree, node, directory, name);
	node->unnamed = false;
	return node;
}

struct node *world_need(struct world *world, struct node *directory, struct name name, enum file_type type,
			uint64_t file)
{
	struct node *node = world_assume(world, directory, name, type, file);

	if (node)
		return node;
	world_need_absent(world, directory, name);
	node = unnamed_file(world, file, directory, type);
	return node && world_rename(world, node, directory, name, true)
		       ? node
		       : make_new(world, directory, name, type);
}

void world_need_absent(struct world *world, struct node *directory, struct name name)
{
	struct node *node = tree_find(&world->tree, directory, name);

	if (node)
		world_remove(world, node, true);
	origins_note_absence(world->origins, directory->origin, name);
}

struct node *world_parent(struct world *world, struct node *base, const char *path, bool any_case,
			  struct name *name)
{
	*name = name_next(&path, any_case);
	for (struct name next; base && (next = name_next(&path, any_case)).length; *name = next)
		base = world_need(world, base, *name, FILE_DIRECTORY, 0);
	return base;
}

void world_remove(struct world *world, struct node *node, bool added)
{
	enum op_kind kind = node->children ? OP_DELTREE : node->type == FILE_DIRECTORY ? OP_RMDIR : OP_UNLINK;
	struct node *stop = node->parent;

	opening_park_within(world, node);
	script_add(&world->script,
		   &(struct line){ kind, .added = added, .path.node = node, .numbers = { ATTRIBUTES_ANY } });
	while (node != stop) {
		while (node->children)
			node = node->children;

		struct node *parent = node->parent;

		while (node->openings)
			opening_free(world, node->openings);
		tree_remove(&world->tree, node);
		node = parent;
	}
}

bool world_rename(struct world *world, struct node *node, struct node *directory, struct name name,
		  bool added)
{
	struct node *old = tree_find(&world->tree, directory, name);
	struct buffer *from = &world->text;

	/* If `old` is the node itself, only its case changes, and targets differ on that. */
	if (tree_is_within(directory, node) || !tree_has_room(directory, node) ||
	    (old && tree_is_within(node, old)))
		return false;
	if (old && (node->type == FILE_DIRECTORY || old->type == FILE_DIRECTORY)) {
		world_remove(world, old, true);
		old = NULL;
	}
	opening_park_within(world, node);
	from->length = 0;
	tree_append_path(from, node);
	while (old && old->openings)
		opening_free(world, old->openings);
	if (old)
		tree_replace(&world->tree, old, node);
	else
		tree_move(&world->tree, node, directory, name);
	node->unnamed = false;
	origins_note_absence(world->origins, directory->origin, name);
	script_add(&world->script,
		   &(struct line){ OP_RENAME, .added = added, .path = { &world->tree.top, buffer_text(from) },
				   .to.node = node });
	return true;
}
