"""What a pronoun, a description or a bare title stands for, from an English parse."""
