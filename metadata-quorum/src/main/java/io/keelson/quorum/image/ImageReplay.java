package io.keelson.quorum.image;

import static io.keelson.model.Invariant.checkAtMost;

import com.google.protobuf.ByteString;
import io.keelson.quorum.raft.StateMachine;
import org.jspecify.annotations.Nullable;

/**
 * Raft's state machine: it follows the metadata log into an image. An image copies the index of topics, so one is built
 * only when it is asked for, and not for each entry of a long log. Runs on the control loop.
 */
public final class ImageReplay implements StateMachine {
    private final Runnable onChange;
    private MetadataImage built = MetadataImage.EMPTY;
    private @Nullable ImageDraft sinceBuilt;

    /** The callback runs after every entry and snapshot, from inside Raft. */
    public ImageReplay(Runnable onChange) {
        this.onChange = onChange;
    }

    public MetadataImage image() {
        if (sinceBuilt != null) {
            built = sinceBuilt.toImage();
            sinceBuilt = null;
        }
        return built;
    }

    @Override
    public void apply(long index, ByteString data) {
        if (sinceBuilt == null) {
            sinceBuilt = new ImageDraft(built, index);
        } else {
            sinceBuilt.begin(index);
        }
        MetadataFormat.replay(sinceBuilt, data);
        onChange.run();
    }

    @Override
    public ByteString snapshot() {
        return MetadataFormat.snapshot(image());
    }

    @Override
    public void restore(long index, ByteString snapshot) {
        built = MetadataFormat.restore(built, snapshot);
        sinceBuilt = null;
        checkAtMost("the image's offset", built.offset(), "the snapshot's index", index, "restore");
        onChange.run();
    }
}
