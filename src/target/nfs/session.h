/* SPDX-License-Identifier: MIT */
/* One client's NFS session, and the calls in which the versions differ.
 *
 * Inside this folder an outcome is a "code": an enum nfs_error, or NFS_BROKEN once the channel is broken.
 * nfs_conclude() turns it into a status on the way out. */
#pragma once

#include "base/map.h"
#include "target/io_queue.h"
#include "target/nfs/channel.h"
#include "target/target.h"
#include "wire/nfs/nfs4.h"

#define NFS_BROKEN UINT32_MAX

enum {
	NFS_NAME_MAX = 255,
	NFS_OVERHEAD = 1024, /* the most that a read or a write carries beside its data */
	NFS_LISTING_SIZE = 64 * 1024,
	NFS_REPLY_MAX = NFS_LISTING_SIZE + NFS_OVERHEAD, /* of anything but a read */
};

/* In the order of the option's choices. */
enum nfs_version { NFS_BEST, NFS_3, NFS_4_1, NFS_4_2 };

struct nfs_config {
	int version; /* enum nfs_version */
	int stable;  /* enum nfs_stable */
	uint64_t rsize, wsize;
	uint64_t uid, gid;
	uint64_t portmap_port, mount_port;
	bool reserved_port;
	struct socket_config socket;
};

/* A name in a directory. The name is empty for the directory itself. */
struct nfs_place {
	struct nfs_handle directory;
	char name[NFS_NAME_MAX + 1];
};

/* An open file. The session keeps and reuses these, so a caller's `struct file` holds only a pointer. */
struct nfs_open {
	struct nfs_open *next, **link;
	uint32_t number; /* names its own open owner and lock owner, so handles share no state */
	struct nfs_handle handle;
	struct nfs_place place; /* follows it through this session's renames */
	bool directory, read_only, write_through;
	bool hidden;	      /* it was unlinked, so it has a name of ours until it is closed */
	bool survives_unlink; /* the server promises to keep it until it is closed */
	bool uncommitted;     /* the server holds writes that a restart would lose */
	uint64_t verifier;    /* the server's, when it took those */
	bool has_state, has_lock_state;
	struct nfs4_stateid state, lock_state;
};

/* How long a request has been told to try again later; zero at first. */
struct nfs_patience {
	uint64_t first_ns, due_ns;
};

/* One READ or WRITE: a part of an io. */
struct nfs_piece {
	struct io *io; /* NULL if the piece is free */
	uint32_t at, size;
	bool sent;
	uint32_t xid, slot;
	struct nfs_patience patience;
};

struct nfs_slot {
	uint32_t sequence; /* of the last request that the server took */
	bool busy;
	uint64_t turn; /* the session's, when the slot was last taken */
};

struct nfs_session {
	struct session base;
	const struct nfs_protocol *protocol;
	const struct target *target;
	const struct nfs_config *config;
	struct session_setup setup;
	struct rpc_user user;
	uint8_t credential[RPC_AUTH_MAX];
	struct rpc_call caller; /* the credential, and a random xid */
	uint64_t id;		/* random: no other client has it */

	/* What was negotiated. */
	enum nfs_version version;
	bool fell_back;	    /* the server has version 4, but not this path in it */
	bool reserved_port; /* the last connection came from one */
	bool suspects_port; /* a refusal that is still to be told may be for want of one */
	uint32_t rsize, wsize;
	uint64_t quiet_ns; /* how long the server may go without hearing from us */
	char *mounted;	   /* version 3: the path that MOUNT took */
	uint16_t mount_port;
	bool plain_listings; /* version 3: the server has no READDIRPLUS */

	/* Version 4. */
	bool has_client_id, has_session;
	struct nfs4_session v4;
	struct nfs_slot *slots;
	uint64_t turn;		/* counts the requests that have taken a slot */
	uint64_t narrowed_turn; /* the turn at which the window last shrank */
	uint32_t lease_seconds;
	uint8_t *sequence_at;	/* in the last request */
	bool starts_with_putfh; /* of the last request */

	struct nfs_handle root;
	struct map directories; /* path -> struct nfs_handle; with each path, all that lead to it */
	struct nfs_open *opens, *spare_opens;
	uint32_t open_count, hidden_count; /* ever made */
	struct buffer untyped;		   /* names of a listing whose types are still to be looked up */

	struct nfs_piece *pieces;
	uint32_t depth;	 /* how many pieces and slots there are */
	uint32_t window; /* how many the server takes at once just now */
	uint32_t pieces_used, pieces_sent;
	struct io_queue waiting, ended;

	struct channel channel;
};

struct nfs_opening {
	bool create, empty;
	enum nfs_create_mode mode;
};

/* Each gives a code, and has asked again for as long as the server said to. */
struct nfs_protocol {
	uint32_t (*ping)(struct nfs_session *s);
	/* `handle` may be NULL. */
	uint32_t (*lookup)(struct nfs_session *s, const struct nfs_place *place, struct nfs_handle *handle,
			   struct nfs_attributes *attributes);
	uint32_t (*getattr)(struct nfs_session *s, const struct nfs_handle *handle,
			    struct nfs_attributes *attributes);
	uint32_t (*statfs)(struct nfs_session *s, struct nfs_attributes *attributes);
	/* Opens open->place. Sets the type, which need not be a file's, and a size of 0 if it was emptied. */
	uint32_t (*open)(struct nfs_session *s, struct nfs_open *open, const struct nfs_opening *how,
			 struct nfs_attributes *attributes);
	/* Empties the file, or else sets its times. */
	uint32_t (*setattr)(struct nfs_session *s, const struct nfs_open *open, bool empty);
	uint32_t (*commit)(struct nfs_session *s, const struct nfs_open *open, uint64_t *verifier);
	/* Commits first if open->uncommitted, and then sets `verifier`. Closes even if that fails. */
	uint32_t (*close)(struct nfs_session *s, struct nfs_open *open, uint64_t *verifier);
	uint32_t (*mkdir)(struct nfs_session *s, const struct nfs_place *place, struct nfs_handle *handle);
	uint32_t (*remove)(struct nfs_session *s, const struct nfs_place *place, bool directory);
	uint32_t (*rename)(struct nfs_session *s, const struct nfs_place *from, const struct nfs_place *to);
	/* Asks for the entries after the cursor. next_entry() then gives them, until the next request. */
	uint32_t (*readdir)(struct nfs_session *s, const struct nfs_handle *directory,
			    struct nfs_cursor *cursor);
	bool (*next_entry)(struct nfs_session *s, struct nfs_cursor *cursor, struct nfs_entry *entry);
	/* Takes or releases a lock. NULL if the version has none. */
	uint32_t (*lock)(struct nfs_session *s, struct nfs_open *open, uint64_t offset, uint64_t length,
			 bool take);
	/* These two only encode a request and decode a reply, up to the data. */
	void (*put_transfer)(struct nfs_session *s, struct nfs_piece *piece, const struct nfs_open *open,
			     const struct nfs_range *range);
	uint32_t (*get_transfer)(struct nfs_session *s, const struct nfs_piece *piece,
				 struct nfs_moved *moved);
	/* Tells the server that this client is gone. */
	void (*leave)(struct nfs_session *s);
};

extern const struct nfs_protocol nfs3_protocol, nfs4_protocol;

static inline struct nfs_session *nfs_session_of(struct session *session)
{
	return CONTAINER_OF(session, struct nfs_session, base);
}

static inline struct nfs_open **nfs_open_of(struct file *file)
{
	return (struct nfs_open **)(void *)file;
}

/* A session that has no connection yet. */
struct nfs_session *nfs_session_new(const struct target *target, const struct session_setup *setup);
/* Drops the connection and what was learnt through it, so that another can be made. */
void nfs_session_reset(struct nfs_session *s);
void nfs_session_free(struct nfs_session *s);

/* Starts `channel` anew, and connects it to the target's host. Leaves errno as the connection set it. */
bool nfs_dial(struct nfs_session *s, struct channel *channel, uint16_t port, enum rpc_program program,
	      uint32_t version, struct error *err);
/* Sets rsize and wsize, from the options and the server's limits. */
void nfs_choose_sizes(struct nfs_session *s, const struct nfs_attributes *limits);

/* The code, unless the reply that it came from has turned out to be nonsense. */
static inline uint32_t nfs_checked(struct nfs_session *s, uint32_t code)
{
	return channel_check(&s->channel) ? code : NFS_BROKEN;
}

/* Whether the code asks for the request again, and there is time for that. Sets when it is due. */
bool nfs_may_retry(struct nfs_session *s, uint32_t code, struct nfs_patience *patience);
/* The same, and waits until then. */
bool nfs_wait_to_retry(struct nfs_session *s, uint32_t code, struct nfs_patience *patience);
/* Breaks the session if a new reply's verifier shows that what `open` has not committed is lost. A mere
 * refusal would not do, because a load may expect or tolerate those. */
void nfs_check_verifier(struct nfs_session *s, const struct nfs_open *open, uint64_t verifier);
