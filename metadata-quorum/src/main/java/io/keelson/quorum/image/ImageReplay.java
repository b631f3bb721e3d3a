package io.keelson.quorum.image;

import static io.keelson.model.Invariant.checkAtMost;

import com.google.protobuf.ByteString;
import io.keelson.quorum.raft.StateMachine;
import java.util.function.Consumer;

/** Raft's state machine: it follows the metadata log into an image. Runs on the control loop. */
public final class ImageReplay implements StateMachine {
    private final Consumer<MetadataImage> listener;
    private MetadataImage image = MetadataImage.EMPTY;

    /** The listener hears of every image, from inside Raft. */
    public ImageReplay(Consumer<MetadataImage> listener) {
        this.listener = listener;
    }

    public MetadataImage image() {
        return image;
    }

    @Override
    public void apply(long index, ByteString data) {
        image = MetadataFormat.replay(image, index, data);
        listener.accept(image);
    }

    @Override
    public ByteString snapshot() {
        return MetadataFormat.snapshot(image);
    }

    @Override
    public void restore(long index, ByteString snapshot) {
        image = MetadataFormat.restore(image, snapshot);
        checkAtMost("the image's offset", image.offset(), "the snapshot's index", index, "restore");
        listener.accept(image);
    }
}
