<?php

declare(strict_types=1);

namespace Wpgo\Companion;

use stdClass;
use WP_Error;
use WP_Post;
use WP_REST_Request;
use WP_REST_Response;

/** One request with a key. It holds the key's lock from before the permission check until its reply is stored. */
final class KeyedWrite
{
    private const WAIT_SECONDS = 10;

    public Key $key;
    private WP_REST_Request $request;
    private Endpoint $endpoint;
    private string $fingerprint;
    private ?Lock $lock = null;
    private ?PostMark $mark = null;
    /** The row of an earlier request that died before it had a reply. */
    private ?stdClass $unfinished = null;
    private bool $looked = false;
    private bool $begun = false;
    private bool $replayed = false;

    public function __construct(Key $key, WP_REST_Request $request, Endpoint $endpoint)
    {
        $this->key = $key;
        $this->request = $request;
        $this->endpoint = $endpoint;
        $this->fingerprint = $key->fingerprint($request);
    }

    /**
     * Returns the first reply, or null if the write has yet to run or to be finished.
     *
     * @throws Refusal|DatabaseError
     */
    public function recall(): ?WP_REST_Response
    {
        if (!is_user_logged_in()) {
            throw Refusal::needsUser();
        }
        $this->lock = Lock::take("key_{$this->key->id}", self::WAIT_SECONDS);
        if (!$this->lock) {
            throw Refusal::keyBusy();
        }
        $this->lock->requireHeld();
        $row = KeyTable::find($this->key);
        $this->looked = true;
        $firstTable = (string) $this->request->get_header(Guard::TABLE_HEADER);
        if (!$row && $firstTable !== '' && !KeyTable::hasIdentity($firstTable)) {
            KeyTable::begin($this->key, $this->fingerprint, 0, KeyTable::OVERTAKEN); // for repeats that name no table
            throw Refusal::outcomeUnknown("was sent before the plugin's table of keys was made anew");
        } elseif (!$row) {
            return null;
        } elseif ($row->seal !== $this->key->seal()) {
            throw Refusal::outcomeUnknown("was made before the site's salts changed");
        } elseif ($row->fingerprint !== $this->fingerprint) {
            throw Refusal::keyReused();
        } elseif ($row->state === KeyTable::DONE) {
            $this->replayed = true;
            return StoredReply::unpack((string) $row->reply, $this->key);
        }
        $this->unfinished = $row;
        if (!$this->endpoint->isBatch() && !$this->endpoint->createsPost() && !$this->endpoint->updatesPost()) {
            throw $this->diedHalfway();
        }
        return null;
    }

    public function isResumed(): bool
    {
        return $this->unfinished !== null;
    }

    /**
     * Returns the id of the post that an unfinished create has made, or 0.
     *
     * @throws DatabaseError
     */
    public function unfinishedPost(): int
    {
        if (!$this->unfinished || !$this->endpoint->createsPost()) {
            return 0;
        }
        return (int) $this->unfinished->post_id ?: $this->mark()->find((int) $this->unfinished->last_post_id);
    }

    /**
     * Records that the write runs now. Returns its reply if that took the place of the route's own code.
     *
     * @param int $post the existing post that it writes, which the caller has locked, or 0
     * @return WP_REST_Response|WP_Error|null
     * @throws Refusal|DatabaseError
     */
    public function begin(int $post)
    {
        if (!$this->unfinished) {
            KeyTable::begin($this->key, $this->fingerprint, $this->endpoint->updatesPost() ? $post : 0);
        } elseif ((KeyTable::find($this->key)->state ?? '') !== KeyTable::BEGUN || $post !== 0 && !get_post($post)) {
            throw $this->diedHalfway();
        }
        $this->begun = true;
        if ($this->endpoint->isBatch()) {
            $this->keyItems();
        } elseif ($this->endpoint->createsPost() && $post !== 0) {
            return $this->finishPost($post);
        } elseif ($this->endpoint->createsPost()) {
            $this->mark()->watch();
        } elseif ($this->endpoint->postsController()) {
            add_action('rest_after_insert_attachment', [$this, 'noteUpload'], PHP_INT_MAX, 3);
        }
        return null;
    }

    /** Resizing comes after this hook. A client that is told the id can have the site finish that. */
    public function noteUpload(WP_Post $attachment, ?WP_REST_Request $request = null, bool $created = false): void
    {
        try {
            if ($created && $request === $this->request) {
                KeyTable::notePost($this->key, $attachment->ID);
            }
        } catch (DatabaseError $error) {
            return; // a repeat is then told less
        }
    }

    /** Stores the reply of a write that ran, frees the key, and returns what the client is to get. */
    public function end(WP_REST_Response $response): WP_REST_Response
    {
        remove_action('rest_after_insert_attachment', [$this, 'noteUpload'], PHP_INT_MAX);
        if ($this->mark) {
            $this->mark->stop();
        }
        $ran = $this->begun && !($this->endpoint->isBatch() && isset($response->get_data()['failed']));
        if (!$ran && $this->unfinished) {
            // This refusal would pass for the outcome of the earlier request.
            $response = ($response->get_status() === 503 ? Refusal::keyBusy() : $this->diedHalfway())->response();
        } elseif ($this->begun) {
            $this->store($response, $ran);
        }
        if ($this->lock) {
            $this->lock->release();
        }
        if ($this->looked) {
            $response->header('Idempotent-Replayed', $this->replayed ? 'true' : 'false');
        }
        return $response;
    }

    private function store(WP_REST_Response $response, bool $ran): void
    {
        try {
            // "Come back later" is no outcome, and would be repeated for ever.
            if (!$ran || !$this->unfinished && in_array($response->get_status(), [429, 503], true) && !$this->hasMadePost()) {
                KeyTable::forget($this->key);
            } elseif (!$this->endpoint->isBatch()) {
                KeyTable::finish($this->key, ''); // in case the reply is too large for the database, or for PHP's memory
                KeyTable::finish($this->key, StoredReply::pack($response, $this->key, $this->endpoint->postsController() !== null));
            }
        } catch (DatabaseError $error) {
            error_log('wpgo Companion cannot store a reply: ' . $error->getMessage());
        }
    }

    private function hasMadePost(): bool
    {
        return !$this->endpoint->updatesPost() && (int) (KeyTable::find($this->key)->post_id ?? 0) !== 0;
    }

    /** A batch is not stored whole. It runs again, and each item answers for itself. */
    private function keyItems(): void
    {
        $items = $this->request['requests'];
        foreach (array_keys($items) as $position => $index) {
            $item = new WP_REST_Request();
            $item->set_headers($items[$index]['headers'] ?? []);
            if (!Key::of($item)) {
                $items[$index]['headers'][Guard::KEY_HEADER] = $this->key->digestOfItem($position);
            }
        }
        $this->request['requests'] = $items;
    }

    /** @return WP_REST_Response|WP_Error */
    private function finishPost(int $id)
    {
        $this->mark()->adopt($id, get_post($id));
        $update = clone $this->request;
        $update->set_param('id', $id);
        $response = $this->endpoint->postsController()->update_item($update);
        if ($response instanceof WP_REST_Response) {
            $response->set_status(201);
            $response->header('Location', rest_url(rest_get_route_for_post($id)));
        } elseif ($response instanceof WP_Error) {
            return $this->diedHalfway()->response(); // a refusal would say that there is no post
        }
        return $response;
    }

    private function mark(): PostMark
    {
        return $this->mark ??= new PostMark($this->key, $this->lock, $this->endpoint->postType());
    }

    private function diedHalfway(): Refusal
    {
        $post = (int) $this->unfinished->post_id;
        $refusal = Refusal::outcomeUnknown('died halfway, and may have done all, some or none of its work', $post === 0 ? [] : ['id' => $post]);
        if ($post !== 0 && get_post_type($post) === 'attachment') {
            $refusal->response()->header('X-WP-Upload-Attachment-ID', (string) $post);
        }
        return $refusal;
    }
}
